#include "som/batch_update.hpp"

#include <memory>
#include <vector>

#include "core/aligned.hpp"
#include "core/product.hpp"

namespace somics::som {
namespace {

// Takes the neighbourhood's sums and counts, a row for each node from `first_node` on.
using Consumer = std::function<void(Index first_node, MatrixView<const double> smoothed)>;

// Lattice rows per task. A small map is one task, and so wakes no thread.
Index band_rows(const Lattice& lattice, Index width) {
  return ceil_div(1 << 14, lattice.columns * width);
}

// The Gaussian at each offset + shift along an axis; offset 0 is at index length - 1.
std::vector<double> gaussian_line(const Lattice& lattice, Index length, double shift,
                                  double cell_over_radius) {
  std::vector<double> line(2 * length - 1);
  for (Index offset = 1 - length; offset < length; ++offset) {
    const double gap = lattice.gap(offset + shift, length);
    const double height = gap > 0 ? std::exp(-0.5 * std::pow(gap * cell_over_radius, 2)) : 1;
    line[offset + length - 1] = height > 1e-100 ? height : 0;  // subnormal numbers are slow
  }
  return line;
}

// The Gaussian is a product of one along each axis: smooth down the columns, then along the rows.
// On a hexagonal map that holds for the even and for the odd source rows apart.
void smooth_gaussian(MatrixView<const std::int64_t> sums, const Lattice& lattice, double radius,
                     Team& team, const Consumer& consume) {
  const auto multiply = simd::kernels<simd::ProductKernels>().add_product;
  const Index rows = lattice.rows, columns = lattice.columns, width = sums.columns;
  const Index row_size = columns * width, kinds = lattice.hexagonal ? std::min<Index>(2, rows) : 1;
  const auto down = gaussian_line(lattice, rows, 0, lattice.row_height() / radius);
  const std::vector<double> along[] = {gaussian_line(lattice, columns, -0.5, 1 / radius),
                                       gaussian_line(lattice, columns, 0, 1 / radius),
                                       gaussian_line(lattice, columns, 0.5, 1 / radius)};

  constexpr Index strip = 48;  // columns of the sums at a time, so that they stay in the cache
  const auto halfway = std::unique_ptr<double[]>(new double[kinds * sums.size()]);  // not zeroed
  team.for_ranges(
      row_size, round_up((1 << 14) / rows + 1, strip), [&](Index begin, Index end, int) {
        AlignedVector<double> source(rows * strip), result(rows * strip);
        for (Index first = begin; first < end; first += strip) {
          const Index count = std::min(strip, end - first);
          for (Index row = 0; row < rows; ++row) {
            std::copy_n(sums.data + row * row_size + first, count, &source[row * strip]);
          }
          for (Index kind = 0; kind < kinds; ++kind) {
            std::ranges::fill(result, 0);
            multiply({rows, ceil_div(rows - kind, kinds), count, &down[rows - 1 - kind], 1, -kinds,
                      &source[kind * strip], kinds * strip, result.data(), strip});
            for (Index row = 0; row < rows; ++row) {
              std::copy_n(&result[row * strip], count,
                          &halfway[(kind * rows + row) * row_size + first]);
            }
          }
        }
      });

  team.for_ranges(rows, band_rows(lattice, width), [&](Index begin, Index end, int) {
    AlignedVector<double> smoothed(row_size);
    for (Index row = begin; row < end; ++row) {
      std::ranges::fill(smoothed, 0);
      for (Index kind = 0; kind < kinds; ++kind) {
        const auto& line = along[1 + row % kinds - kind];
        for (Index first = 0; first < columns; first += 64) {
          team.checkpoint();
          multiply({std::min<Index>(64, columns - first), columns, width,
                    &line[columns - 1 + first], 1, -1, &halfway[(kind * rows + row) * row_size],
                    width, &smoothed[first * width], width});
        }
      }
      consume(row * columns, {smoothed.data(), columns, width});
    }
  });
}

// The neighbourhood meets each lattice row in one run of nodes, whose total is a difference of two
// running totals. All of it is in integers, and so exact.
void smooth_square(MatrixView<const std::int64_t> sums, const Lattice& lattice, double radius,
                   Team& team, const Consumer& consume) {
  const Index columns = lattice.columns, width = sums.columns, band = band_rows(lattice, width);
  const double steps = std::floor(std::min<double>(radius, lattice.rows + columns));
  Matrix<std::int64_t> running(lattice.rows * (columns + 1), width);
  team.for_ranges(lattice.rows, band, [&](Index begin, Index end, int) {
    for (Index node = begin * columns; node < end * columns; ++node) {
      const Index at = node + node / columns;
      for (Index j = 0; j < width; ++j) running(at + 1, j) = running(at, j) + sums(node, j);
    }
  });

  team.for_ranges(lattice.nodes(), band * columns, [&](Index begin, Index end, int) {
    std::vector<std::int64_t> total(width);
    std::vector<double> smoothed(width);
    const auto add_run = [&](Index row, Index first, Index past) {
      const auto* before = &running(row * (columns + 1) + std::clamp<Index>(first, 0, columns), 0);
      const auto* after = &running(row * (columns + 1) + std::clamp<Index>(past, 0, columns), 0);
      if (before == after) return;
      for (Index j = 0, count = width; j < count; ++j) total[j] += after[j] - before[j];
    };
    for (Index node = begin; node < end; ++node) {
      if (node % 256 == 0) team.checkpoint();
      std::fill(total.begin(), total.end(), 0);
      for (Index row = 0; row < lattice.rows; ++row) {
        const double rise = lattice.gap(row - node / columns, lattice.rows);
        if (rise > steps) continue;
        const double reach = lattice.hexagonal ? steps - rise / 2 : steps;
        const double middle =
            node % columns + lattice.row_shift(node / columns) - lattice.row_shift(row);
        const Index first = std::ceil(middle - reach), past = std::floor(middle + reach) + 1;
        if (past - first >= columns && lattice.toroidal) {
          add_run(row, 0, columns);
          continue;
        }
        add_run(row, first, past);
        if (lattice.toroidal) add_run(row, first - columns, past - columns);
        if (lattice.toroidal) add_run(row, first + columns, past + columns);
      }
      std::copy(total.begin(), total.end(), smoothed.begin());
      consume(node, {smoothed.data(), 1, width});
    }
  });
}

}  // namespace

Matrix<double> batch_update(MatrixView<const double> weights, MatrixView<const std::int64_t> sums,
                            stats::FixedPoint fixed, const Lattice& lattice, const BatchStep& step,
                            Team& team) {
  const Index features = weights.columns;
  Matrix<double> updated(weights);
  std::vector<double> units(features);  // the scales are powers of two, so these are exact
  for (Index j = 0; j < features; ++j) units[j] = 1 / fixed.scale[j];
  const auto move_nodes = [&, rate = step.rate](Index first_node,
                                                MatrixView<const double> smoothed) {
    for (Index k = 0; k < smoothed.rows; ++k) {
      const double *totals = &smoothed(k, 0), *counts = totals + features;
      double* node = &updated(first_node + k, 0);
      const auto move = [&](Index j, double count) {
        const double mean = fixed.center[j] + totals[j] / count * units[j];
        node[j] = rate == 1 ? mean : node[j] + rate * (mean - node[j]);
      };
      if (smoothed.columns > features + 1) {
        for (Index j = 0; j < features; ++j) {
          if (counts[j] > 0) move(j, counts[j]);
        }
      } else if (const double count = counts[0]; count > 0) {
        for (Index j = 0; j < features; ++j) move(j, count);
      }
    }
  };
  (step.gaussian ? smooth_gaussian : smooth_square)(sums, lattice, step.radius, team, move_nodes);
  return updated;
}

}  // namespace somics::som
