#include "som/online.hpp"

#include <benchmark/benchmark.h>

#include "core/random.hpp"
#include "fuzzy_rough/granules.hpp"
#include "granular/competition.hpp"
#include "granular/partition.hpp"

namespace somics {
namespace {

Matrix<double> uniform(Index rows, Index columns) {
  Random random(rows);
  Matrix<double> table(rows, columns);
  for (double& value : table.values) value = random.uniform();
  return table;
}

// Arguments: the features, the map's side and the threads. An item is a step.
void online_steps(benchmark::State& state) {
  const som::Lattice lattice{state.range(1), state.range(1)};
  const auto table = uniform(10'000, state.range(0));
  const auto weights = uniform(lattice.nodes(), table.columns);
  som::OnlineOptions options;
  options.schedule = {true, table.rows, {lattice.rows / 4.0, 0.5}, {0.5, 0.01}};
  Team team(state.range(2));
  for (auto _ : state) {
    benchmark::DoNotOptimize(
        online_pass(granular::as_rows(table), weights, lattice, options, team));
  }
  state.SetItemsProcessed(state.iterations() * table.rows);
}
BENCHMARK(online_steps)->Args({16, 10, 1})->Args({100, 40, 1})->Args({100, 40, 2})->UseRealTime();

// Arguments: whether the relation is triangular, and whether all pairs are compared.
void approximations(benchmark::State& state) {
  using namespace fuzzy_rough;
  const auto table = uniform(2000, 100), membership = uniform(1, table.rows);
  const ApproximationOptions options{state.range(0) ? Relation::triangular : Relation::order,
                                     Connectives::lukasiewicz, state.range(1) != 0};
  Team team(1);
  for (auto _ : state) {
    benchmark::DoNotOptimize(approximate({table, team}, membership.values, options, team));
  }
}
BENCHMARK(approximations)->ArgsProduct({{0, 1}, {0, 1}});

// Arguments: the rows and the features.
void granular_centers(benchmark::State& state) {
  const auto table = uniform(state.range(0), state.range(1));
  granular::Options options;
  options.clusters = 4;
  Team team(1);
  for (auto _ : state) benchmark::DoNotOptimize(granular::find_centers(table, options, team));
}
BENCHMARK(granular_centers)->Args({110, 54'675})->Args({54'675, 110});

}  // namespace
}  // namespace somics
