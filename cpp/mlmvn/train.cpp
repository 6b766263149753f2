#include "mlmvn/train.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/require.hpp"

namespace somics::mlmvn {
namespace {

// Lowers the learning rate as the error levels off, and says when training has converged.
class Schedule {
 public:
  // An epoch of a few rows is too short to judge, so the verdict waits for enough of them.
  Schedule(const TrainOptions& options, Index rows)
      : rate_(options.learning_rate),
        tolerance_(options.tolerance),
        patience_(
            options.least_squares ? 1 : std::min(ceil_div(rows_per_verdict, rows), max_patience)) {}

  double rate() const { return rate_; }

  // `held_out_loss` rises when the network has begun to learn noise. That is no progress either.
  bool converged(double loss, double held_out_loss) {
    best_held_out_ = std::min(best_held_out_, held_out_loss);
    const bool overfits = held_out_loss > best_held_out_ && held_out_loss > 2 * loss;
    if (!tolerance_ || (loss < (1 - *tolerance_) * best_ && !overfits)) {
      best_ = loss;
      stalls_ = 0;
    } else if (++stalls_ == patience_) {
      best_ = std::min(best_, loss);
      stalls_ = 0;
      rate_ /= 2;
      ++halvings_;
    }
    return loss == 0 || halvings_ == max_halvings;
  }

 private:
  static constexpr Index rows_per_verdict = 300, max_patience = 20, max_halvings = 6;

  double rate_;
  std::optional<double> tolerance_;
  Index patience_, stalls_ = 0, halvings_ = 0;
  double best_ = std::numeric_limits<double>::infinity();
  double best_held_out_ = best_;
};

ComplexMatrix gather(ComplexView matrix, std::span<const Index> rows) {
  ComplexMatrix gathered(std::ssize(rows), matrix.columns);
  for (Index i = 0; i < gathered.rows; ++i) std::ranges::copy(matrix.row(rows[i]), &gathered(i, 0));
  return gathered;
}

// The training of one network.
class Learner {
 public:
  Learner(ComplexView inputs, ComplexView targets, std::vector<Index> rows,
          std::vector<Index> held_out, const TrainOptions& options, Random random, Team& team)
      : inputs_(inputs),
        targets_(targets),
        rows_(std::move(rows)),
        held_out_(std::move(held_out)),
        idle_visits_(inputs.rows),
        options_(options),
        random_(random),
        team_(team),
        rule_(options.rule),
        network_(rule_.initial_network(layer_sizes(), random_)),
        pass_({network_.layers.begin(), network_.layers.end()}, options.hidden_sectors) {}

  Trained run() {
    Trained result;
    Schedule schedule(options_, std::ssize(rows_));
    while (!result.converged && std::ssize(result.losses) < options_.max_iterations) {
      const double loss = options_.least_squares
                              ? solve_layers(schedule.rate(), result.losses.empty())
                              : learn_row_by_row(schedule.rate());
      result.losses.push_back(loss);
      // A few held-out rows are too noisy a guide.
      const double held_out_loss = held_out_.size() < 50 ? 0 : loss_on(held_out_);
      result.converged = schedule.converged(result.losses.back(), held_out_loss);
    }
    for (const ComplexView layer : network_.layers) result.network.emplace_back(layer);
    return result;
  }

 private:
  std::vector<Index> layer_sizes() const {
    std::vector<Index> sizes{inputs_.columns - 1};
    for (const Index size : options_.hidden_sizes) sizes.push_back(size);
    sizes.push_back(targets_.columns);
    return sizes;
  }

  // One epoch of backpropagation. Returns the mean squared error that it met.
  //
  // Most rows of a large table soon lie within the margin, and looking at them is most of the work.
  // So under our rule, one that has taught nothing n times running is visited one time in n.
  double learn_row_by_row(double rate) {
    constexpr int longest_rest = 8;
    const bool may_rest = !options_.rule.paper && inputs_.rows >= 3000;
    random_.shuffle(std::span(rows_));
    double total = 0;
    bool rested = false;
    for (Index i = 0; i < std::ssize(rows_); ++i) {
      if (i % 16 == 0) team_.checkpoint();
      int& idle = idle_visits_[rows_[i]];
      if (may_rest && idle > 1 && random_.below(idle) > 0) {
        rested = true;
        continue;
      }
      const double error = learn_row(rows_[i], rate);
      idle = error > 0 ? 0 : std::min(idle + 1, longest_rest);
      total += error;
    }
    if (total > 0 || !rested) return total / static_cast<double>(rows_.size());
    // An error of 0 ends training, so it must hold for every row.
    std::ranges::fill(idle_visits_, 0);
    return learn_row_by_row(rate);
  }

  // Returns the row's squared error before the correction.
  double learn_row(Index row, double rate) {
    pass_.forward(some_rows(inputs_, row, row + 1));
    const double error = rule_.find_errors(pass_, some_rows(targets_, row, row + 1));
    if (error == 0) return 0;
    rule_.backpropagate(pass_, 0);
    for (Index layer = 0; layer <= pass_.last(); ++layer) move_sums(layer, rate);
    return error;
  }

  // Changes a layer's weights by the least amount that moves its sums by `rate` of their errors.
  void move_sums(Index layer, double rate) {
    double length = 0;
    for (const Complex input : pass_.inputs(layer).row(0)) length += squared(input);
    auto& errors = pass_.errors[layer].values;
    for (Index j = 0; j < std::ssize(errors); ++j) {
      pass_.sums[layer].values[j] += errors[j] * rate;
      errors[j] *= rate / length;
    }
    multiplier_.add_adjoint_product(pass_.inputs(layer), pass_.errors[layer],
                                    network_.layers[layer]);
    if (layer < pass_.last()) pass_.activate(layer);
  }

  // One iteration of least squares. Returns the mean squared error that it leaves.
  double solve_layers(double rate, bool first) {
    for (Index layer = first ? pass_.last() : 0; layer <= pass_.last(); ++layer) {
      solve_layer(layer, rate, first);
    }
    return loss_on(rows_);
  }

  double loss_on(std::span<const Index> rows) {
    double total = 0;
    for_each_block(rows, [&](ComplexView targets) { total += rule_.find_errors(pass_, targets); });
    return total / static_cast<double>(rows.size());
  }

  // A hidden layer gets the correction that best moves all its sums at once. The output layer is
  // solved afresh, so that the ridge bounds its weights and not only their change.
  void solve_layer(Index layer, double rate, bool first) {
    const MatrixView<Complex> weights = network_.layers[layer];
    const bool hidden = layer < pass_.last(), factored = layer == 0 && input_factor_;
    ComplexMatrix gram(factored ? 0 : weights.rows, weights.rows);
    ComplexMatrix solution(weights.rows, weights.columns);
    for_each_block(rows_, [&](ComplexView targets) {
      rule_.find_errors(pass_, targets);
      auto& wanted = pass_.errors[layer].values;
      if (hidden) {
        rule_.backpropagate(pass_, layer);
      } else {
        for (Index j = 0; j < targets.size(); ++j) {
          wanted[j] = first ? targets.data[j] : wanted[j] + pass_.sums[layer].values[j];
        }
      }
      const ComplexView inputs = pass_.inputs(layer);
      multiplier_.add_adjoint_product(inputs, pass_.errors[layer], solution.view());
      if (!factored) multiplier_.add_gram(inputs, gram.view());
    });

    for (Index j = 1; j < gram.rows; ++j) gram(j, j) += options_.ridge;
    if (layer == 0 && !factored) input_factor_.emplace(std::move(gram), team_);
    if (layer == 0) {
      input_factor_->solve(solution, team_);
    } else {
      Cholesky(std::move(gram), team_).solve(solution, team_);
    }
    for (Index j = 0; j < weights.size(); ++j) {
      const Complex value = solution.values[j];
      weights.data[j] = hidden ? weights.data[j] + value * rate : value;
    }
  }

  // Passes the rows forward a block at a time, so that memory does not grow with their number.
  template <class Visit>
  void for_each_block(std::span<const Index> all, Visit visit) {
    constexpr Index block = 64;
    for (Index begin = 0; begin < std::ssize(all); begin += block) {
      team_.checkpoint();
      const auto rows = all.subspan(begin, std::min(block, std::ssize(all) - begin));
      const ComplexMatrix inputs = gather(inputs_, rows);
      pass_.forward(inputs);
      visit(gather(targets_, rows));
    }
  }

  ComplexView inputs_, targets_;
  std::vector<Index> rows_, held_out_;
  std::vector<int> idle_visits_;  // per row of the inputs
  const TrainOptions& options_;
  Random random_;
  Team& team_;
  Rule rule_;
  AlignedNetwork network_;
  Pass pass_;
  Multiplier multiplier_;
  std::optional<Cholesky> input_factor_;  // the first layer's inputs never change
};

}  // namespace

std::vector<Trained> train(MatrixView<const double> values, const Encoding& encoding,
                           ComplexView targets, std::span<const std::int64_t> held_out_by,
                           const TrainOptions& options, Team& team) {
  const bool ours = !options.rule.paper;
  // Row-by-row learning on many rows is done before their Gram matrix would pay for itself.
  const bool compress = options.least_squares || (ours && values.rows <= 2000);
  const TrainingBasis basis(encode(values, encoding, team), ours, compress, team);
  std::vector<Trained> committee(options.networks);
  team.for_each(options.networks, [&](Index member, int) {
    std::vector<Index> rows, held_out;
    for (Index row = 0; row < values.rows; ++row) {
      (held_out_by[row] == member ? held_out : rows).push_back(row);
    }
    require(!rows.empty(), "a network has no rows");
    const Random random(options.seed, member);
    Trained& trained = committee[member];
    trained = Learner(basis.inputs(), targets, std::move(rows), std::move(held_out), options,
                      random, team)
                  .run();
    trained.network[0] = basis.restore(std::move(trained.network[0]), team);
  });
  return committee;
}

}  // namespace somics::mlmvn
