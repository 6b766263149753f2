#include "simd/groups.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<float>, parts = group_block / width;

void distances(const float* row, Index features, const float* by_feature, Index padded_centers,
               float* squares) {
  for (Index first = 0; first < padded_centers; first += group_block) {
    Floats sums[parts] = {};
    for (Index f = 0; f < features; ++f) {
      for (int part = 0; part < parts; ++part) {
        const Floats gap = row[f] - load(by_feature + f * padded_centers + first + part * width);
        sums[part] += gap * gap;
      }
    }
    for (int part = 0; part < parts; ++part) store(squares + first + part * width, sums[part]);
  }
}

float whitened_square(const float* row, const float* center, Index features, const float* whitener,
                      Index padded_features) {
  float total = 0;
  for (Index first = 0; first < features; first += group_block) {
    const Index end = min(first + group_block, features);
    Floats white[parts] = {};
    for (Index f = 0; f < end; ++f) {
      const float offset = row[f] - center[f];
      for (int part = 0; part < parts; ++part) {
        white[part] += offset * load(whitener + f * padded_features + first + part * width);
      }
    }
    float squares[group_block], sum = 0;
    for (int part = 0; part < parts; ++part)
      store(squares + part * width, white[part] * white[part]);
    for (Index i = 0; i < end - first; ++i) sum += squares[i];
    total += sum;
  }
  return total;
}

void add_products(const double* offset, Index features, double weight, double* scatter) {
  constexpr Index step = lanes<double>;
  for (Index f = 0; f < features; ++f) {
    const double weighted = weight * offset[f];
    double* line = scatter + f * features;
    sweep<step>(min((f / step + 1) * step, features), [=]<int L>(Index other) {
      store(line + other, load<L>(line + other) + weighted * load<L>(offset + other));
    });
  }
}

}  // namespace

template <>
GroupKernels kernels_for<GroupKernels, target>() {
  return {distances, whitened_square, add_products};
}

}  // namespace somics::simd
