#include <benchmark/benchmark.h>

#include <cmath>

#include "neighborly/grow.hpp"
#include "neighborly/search.hpp"

namespace somics::neighborly {
namespace {

template <class T>
Matrix<T> uniform(Index rows, Index attributes) {
  Matrix<T> values(rows, attributes);
  Random random(0);
  for (T& value : values.values) value = random.uniform();
  return values;
}

void neighbor_search(benchmark::State& state) {
  const auto rows = uniform<double>(state.range(0), state.range(1));
  // Two uniform values are within r with probability 1 - (1 - r)^2. This gives ten neighbours.
  const double radius = 1 - std::sqrt(1 - std::pow(10.0 / rows.rows, 1.0 / rows.columns));
  const std::vector radii(rows.columns, radius);
  Team team(1);
  for (auto _ : state) benchmark::DoNotOptimize(find_neighbors(rows, rows, radii, 1 << 30, team));
  state.SetItemsProcessed(state.iterations() * rows.rows);
}
BENCHMARK(neighbor_search)->Args({100'000, 7})->Args({5'000, 140})->Unit(benchmark::kMillisecond);

void region_growing(benchmark::State& state) {
  const auto values = uniform<float>(state.range(0), 7);
  std::vector<std::int32_t> classes(values.rows);
  for (Index row = 0; row < values.rows; ++row) classes[row] = values(row, 0) > values(row, 1);
  const GrowOptions options{0.16f, simd::Firing::mean, false, 3, 0.3f, 0.7f};
  Team team(1);
  Random random(0);
  for (auto _ : state) {
    benchmark::DoNotOptimize(grow_regions({values, classes, 2}, options, random, team));
  }
  state.SetItemsProcessed(state.iterations() * values.rows * options.epochs);
}
BENCHMARK(region_growing)->Arg(426)->Arg(20'000)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace somics::neighborly
