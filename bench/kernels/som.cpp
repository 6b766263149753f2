#include <benchmark/benchmark.h>

#include "core/product.hpp"
#include "core/random.hpp"
#include "som/batch_totals.hpp"
#include "som/batch_update.hpp"

namespace somics::som {
namespace {

Matrix<double> uniform(Index rows, Index columns, std::uint64_t seed) {
  Matrix<double> values(rows, columns);
  Random random(seed);
  for (double& value : values.values) value = random.uniform() - 0.5;
  return values;
}

// Rows that fill `rank` dimensions: pruning pays if those are few, and must give way if not.
Matrix<double> points(Index rows, Index features, Index rank, std::uint64_t seed) {
  Matrix<double> values(rows, features);
  add_product(uniform(rows, rank, seed), uniform(rank, features, 0), values.view());
  return values;
}

Rows rows_of(const Matrix<double>& table) {
  return {table.values.data(), false, table.rows, table.columns};
}

void winner_search(benchmark::State& state) {
  const auto table = points(20'000, 100, state.range(1), 1);
  const auto nodes = points(state.range(0), 100, state.range(1), 2);
  Team team(1);
  std::vector<NodeIndex> hints;
  if (state.range(2)) hints = find_winners(rows_of(table), nodes, {}, team).winners;
  for (auto _ : state) {
    benchmark::DoNotOptimize(find_winners(rows_of(table), nodes, {hints, {}}, team));
  }
  state.SetItemsProcessed(state.iterations() * table.rows);
}
BENCHMARK(winner_search)
    ->ArgNames({"nodes", "rank", "hinted"})
    ->ArgsProduct({{100, 2000}, {6, 100}, {0, 1}})
    ->Unit(benchmark::kMillisecond);

void covariance_sums(benchmark::State& state) {
  const auto table = uniform(20'000, state.range(0), 1);
  const std::vector<double> center(table.columns), scale(table.columns, 0x1p20);
  Team team(1);
  for (auto _ : state) {
    benchmark::DoNotOptimize(stats::product_sums(rows_of(table), {center, scale}, team));
  }
}
BENCHMARK(covariance_sums)->ArgName("features")->Arg(16)->Arg(136)->Unit(benchmark::kMillisecond);

void neighborhood_update(benchmark::State& state) {
  const Lattice lattice{state.range(0), state.range(0), state.range(1) != 0};
  const auto weights = uniform(lattice.nodes(), 100, 1);
  const Matrix<std::int64_t> sums(lattice.nodes(), 101, 1);
  const std::vector<double> ones(100, 1);
  Team team(1);
  for (auto _ : state) {
    benchmark::DoNotOptimize(
        batch_update(weights, sums.view(), {ones, ones}, lattice, {state.range(2) != 0, 5}, team));
  }
}
BENCHMARK(neighborhood_update)
    ->ArgNames({"side", "hexagonal", "gaussian"})
    ->ArgsProduct({{20, 200}, {0, 1}, {0, 1}})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace somics::som
