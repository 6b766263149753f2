#include "mlmvn/inputs.hpp"

#include <algorithm>
#include <utility>

namespace somics::mlmvn {
namespace {

constexpr Index feature_block = 64;

Complex phasor(double u, std::optional<double> arc) {
  if (std::isnan(u)) return 1;
  if (arc) return std::polar(1.0, std::clamp(u, -1.0, 1.0) * *arc / 2);
  const Complex slope(1, std::clamp(u, -1e100, 1e100));
  return slope * inverse_modulus(slope);
}

// a* a, summed in a fixed number of parts so that the threads cannot change its bits.
ComplexMatrix gram_matrix(ComplexView a, Team& team) {
  std::vector<ComplexMatrix> parts(4, ComplexMatrix(a.columns, a.columns));
  team.for_each(std::ssize(parts), [&](Index part, int) {
    Multiplier multiplier;
    const Index step = std::ssize(parts) * feature_block;
    for (Index begin = part * feature_block; begin < a.rows; begin += step) {
      team.checkpoint();
      const auto block = some_rows(a, begin, std::min(begin + feature_block, a.rows));
      multiplier.add_gram(block, parts[part].view());
    }
  });
  for (const auto& part : std::span(parts).subspan(1)) {
    for (Index j = 0; j < std::ssize(part.values); ++j) parts[0].values[j] += part.values[j];
  }
  return std::move(parts[0]);
}

}  // namespace

ComplexMatrix encode(MatrixView<const double> values, const Encoding& encoding, Team& team) {
  ComplexMatrix inputs(values.rows, values.columns + 1, 1);
  team.for_ranges(values.rows, ceil_div(1 << 16, inputs.columns), [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      for (Index j = 0; j < values.columns; ++j) {
        const double u = (values(row, j) - encoding.center[j]) / encoding.scale[j];
        inputs(row, j + 1) = phasor(u, encoding.arc);
      }
    }
  });
  return inputs;
}

TrainingBasis::TrainingBasis(ComplexMatrix inputs, bool standardize, bool compress, Team& team)
    : inputs_(std::move(inputs)), mean_(inputs_.columns) {
  if (standardize) this->standardize();
  if (compress && inputs_.columns > inputs_.rows + 1) this->compress(team);
}

void TrainingBasis::standardize() {
  const double rows = static_cast<double>(inputs_.rows);
  for (Index row = 0; row < inputs_.rows; ++row) {
    for (Index j = 1; j < inputs_.columns; ++j) mean_[j] += inputs_(row, j);
  }
  for (Complex& mean : mean_) mean /= rows;
  double total = 0;
  for (Index row = 0; row < inputs_.rows; ++row) {
    for (Index j = 1; j < inputs_.columns; ++j) total += squared(inputs_(row, j) -= mean_[j]);
  }
  if (total > 0) scale_ = std::sqrt(rows / total);
  for (Index row = 0; row < inputs_.rows; ++row) {
    for (Complex& input : inputs_.row(row).subspan(1)) input *= scale_;
  }
}

// The rows of U*, where U* U = X X*, have the same lengths and angles as those of X.
void TrainingBasis::compress(Team& team) {
  const Index rows = inputs_.rows;
  adjoint_ = ComplexMatrix(inputs_.columns - 1, rows);
  team.for_ranges(adjoint_.rows, feature_block, [&](Index begin, Index end, int) {
    for (Index row = 0; row < rows; ++row) {
      for (Index j = begin; j < end; ++j) adjoint_(j, row) = std::conj(inputs_(row, j + 1));
    }
  });
  inputs_ = ComplexMatrix(rows, rows + 1, 1);

  ComplexMatrix gram = gram_matrix(adjoint_, team);
  // Centred rows are never independent.
  for (Index row = 0; row < rows; ++row) gram(row, row) += 1e-10 * (1 + gram(row, row).real());
  gram_.emplace(std::move(gram), team);
  for (Index row = 0; row < rows; ++row) {
    for (Index j = 0; j < rows; ++j) inputs_(row, j + 1) = std::conj(gram_->upper()(j, row));
  }
}

ComplexMatrix TrainingBasis::restore(ComplexMatrix weights, Team& team) const {
  if (gram_) {
    ComplexMatrix per_row(some_rows<const Complex>(weights, 1, weights.rows));
    gram_->solve_upper(per_row, team);
    ComplexMatrix wide(adjoint_.rows + 1, weights.columns);
    std::ranges::copy(weights.row(0), wide.values.begin());
    team.for_ranges(adjoint_.rows, feature_block, [&](Index begin, Index end, int) {
      Multiplier().multiply(some_rows(adjoint_.view(), begin, end), per_row,
                            some_rows(wide.view(), begin + 1, end + 1));
    });
    weights = std::move(wide);
  }
  for (Index j = 1; j < weights.rows; ++j) {
    for (Index neuron = 0; neuron < weights.columns; ++neuron) {
      weights(0, neuron) -= times(mean_[j], weights(j, neuron) *= scale_);
    }
  }
  return weights;
}

}  // namespace somics::mlmvn
