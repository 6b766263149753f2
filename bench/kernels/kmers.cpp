#include <benchmark/benchmark.h>

#include <numeric>
#include <string>

#include "core/random.hpp"
#include "kmers/frequencies.hpp"

namespace somics::kmers {
namespace {

// Arguments: k and the window. An item is a base.
void kmer_frequencies(benchmark::State& state) {
  const int k = state.range(0);
  const Index window = state.range(1);
  Random random(0);
  std::string bases(4'000'000, 'A');
  for (char& base : bases) base = "ACGT"[static_cast<int>(4 * random.uniform())];
  std::vector<std::int64_t> starts, ends, columns(1 << (2 * k));
  std::iota(columns.begin(), columns.end(), 0);
  for (Index start = 0; start + window <= std::ssize(bases); start += window) {
    starts.push_back(start);
    ends.push_back(start + window);
  }
  Team team(1);
  for (auto _ : state) {
    benchmark::DoNotOptimize(frequencies(bases, starts, ends, {k, columns}, team));
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(bases));
}
BENCHMARK(kmer_frequencies)
    ->Args({4, 5000})
    ->Args({4, 200})
    ->Args({6, 5000})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace somics::kmers
