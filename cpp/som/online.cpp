#include "som/online.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/random.hpp"
#include "som/online_blocks.hpp"

namespace somics::som {
namespace {

// The shares of the nodes around any winner, by their offset from it.
class Stencil {
 public:
  Stencil(const Lattice& lattice, bool gaussian, OnlineStep step)
      : lattice_(lattice), width_(2 * lattice.columns - 1) {
    // The Gaussian ends at three times its radius, where it is down to 1%.
    const double reach = gaussian ? 3 * step.radius : std::floor(step.radius);
    const double height = gaussian ? lattice.row_height() : 1;
    rise_ = std::min<double>(reach / height, lattice.rows - 1);
    const auto bell = [&](double gap) {
      return gap == 0 || !gaussian ? 1 : std::exp(-0.5 * std::pow(gap / step.radius, 2));
    };
    std::vector<double> across(2 * lattice.columns + 1);  // by half cells
    for (Index half = 0; half < std::ssize(across) && half <= 2 * reach; ++half) {
      if (lattice.hexagonal || half % 2 == 0) across[half] = bell(half / 2.0);
    }
    const Index parities = lattice.hexagonal ? 2 : 1;
    shares_ = Matrix<double>(parities * (rise_ + 1), width_);
    for (Index line = 0; line < shares_.rows; ++line) {
      const Index rise = line % (rise_ + 1), parity = line / (rise_ + 1);
      const double shift = lattice.row_shift(parity + rise) - lattice.row_shift(parity);
      const double peak = step.rate * bell(rise * height);
      for (Index at = 0; at < width_; ++at) {
        const double gap = lattice.gap(at - (lattice.columns - 1) + shift, lattice.columns);
        const bool inside = gaussian ? gap * gap + std::pow(rise * height, 2) <= reach * reach
                                     : gap + (lattice.hexagonal ? rise / 2.0 : 0) <= reach;
        shares_(line, at) = inside ? peak * across[static_cast<Index>(2 * gap)] : 0;
      }
    }
  }

  NodeRange operator()(Index winner, double* shares) const {
    const Index rows = lattice_.rows, columns = lattice_.columns;
    const Index row = winner / columns, column = winner % columns;
    const bool wraps = lattice_.toroidal && (row < rise_ || row + rise_ >= rows);
    const Index first = wraps ? 0 : std::max<Index>(0, row - rise_);
    const Index past = wraps ? rows : std::min(rows, row + rise_ + 1);
    const Index lines = lattice_.hexagonal && row % 2 == 1 ? rise_ + 1 : 0;
    for (Index other = first; other < past; ++other) {
      const Index direct = std::abs(other - row);
      const Index rise = wraps ? std::min(direct, rows - direct) : direct;
      if (rise <= rise_) {
        std::copy_n(&shares_(lines + rise, columns - 1 - column), columns,
                    shares + other * columns);
      } else {
        std::fill_n(shares + other * columns, columns, 0);
      }
    }
    return {first * columns, past * columns};
  }

 private:
  Lattice lattice_;
  Index width_;
  Index rise_;             // the farthest lattice row that the neighbourhood reaches
  Matrix<double> shares_;  // a line per rise, for winners in even rows and then in odd rows
};

}  // namespace

std::int64_t OnlineSchedule::stage_length() const {
  return std::max(std::min<std::int64_t>(32, ceil_div(steps, 16)), ceil_div(steps, 256));
}

OnlineStep OnlineSchedule::at(std::int64_t step) const {
  const std::int64_t stage = step / stage_length(), last_stage = (steps - 1) / stage_length();
  const double done = stage > last_stage ? 1 : stage / std::max<double>(1, last_stage);
  if (!gaussian) {
    return {first.radius * std::max(0.0, 1 - 2 * done),
            std::max(last.rate, first.rate * (1 - done))};
  }
  return {first.radius * std::pow(last.radius / first.radius, std::sqrt(done)),
          first.rate * std::pow(last.rate / first.rate, done)};
}

OnlinePass online_pass(const Rows& rows, MatrixView<const double> weights, const Lattice& lattice,
                       const OnlineOptions& options, Team& team) {
  std::vector<RowIndex> order(options.picks.begin(), options.picks.end());
  if (order.empty()) {
    order.resize(rows.count);
    std::iota(order.begin(), order.end(), 0);
  }
  const Index count = std::ssize(order);
  Random(options.seed, options.first_step).shuffle(std::span(order));

  OnlineNodes nodes(weights, options.unit);
  std::optional<OnlineBlocks> blocks;
  if (OnlineBlocks::pays(nodes)) blocks.emplace(nodes);
  const OnlineSchedule& schedule = options.schedule;
  const std::int64_t length = schedule.stage_length();
  double error = 0;
  for (Index done = 0; done < count;) {
    const std::int64_t step = options.first_step + done;
    const auto stage =
        std::span(order).subspan(done, std::min(length - step % length, count - done));
    const Neighborhood around = Stencil(lattice, schedule.gaussian, schedule.at(step));
    error +=
        blocks ? blocks->learn(rows, stage, around, team) : nodes.learn(rows, stage, around, team);
    done += std::ssize(stage);
  }
  return {nodes.weights(), error};
}

}  // namespace somics::som
