#include <benchmark/benchmark.h>

#include <vector>

#include "mlmvn/train.hpp"

namespace somics::mlmvn {
namespace {

// Five iterations of one network on noise, where nearly every row asks for a correction.
void mlmvn_train(benchmark::State& state) {
  const Index rows = state.range(0), features = state.range(1);
  Random random(0);
  Matrix<double> values(rows, features);
  for (double& value : values.values) value = random.uniform();
  ComplexMatrix targets(rows, 4);
  for (Complex& target : targets.values) target = {0, random.below(2) ? 1.0 : -1.0};
  const std::vector<double> halves(features, 0.5);
  const std::vector<std::int64_t> held_out_by(rows, -1);
  const TrainOptions options{.hidden_sizes = {32},
                             .rule = {.output_sectors = 2, .margin = 0.5, .initial_scale = 0.3},
                             .least_squares = state.range(2) != 0,
                             .ridge = 1,
                             .learning_rate = 0.3,
                             .tolerance = {},
                             .max_iterations = 5};
  Team team(1);
  for (auto _ : state) {
    benchmark::DoNotOptimize(
        train(values, {halves, halves, {}}, targets, held_out_by, options, team));
  }
  state.SetItemsProcessed(state.iterations() * options.max_iterations * rows);
}
BENCHMARK(mlmvn_train)
    ->ArgNames({"rows", "features", "least_squares"})
    ->ArgsProduct({{100, 2000}, {20, 500}, {0, 1}})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace somics::mlmvn
