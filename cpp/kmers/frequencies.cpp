#include "kmers/frequencies.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/require.hpp"

namespace somics::kmers {
namespace {

constexpr std::uint8_t no_base = 4;
constexpr Index bases_per_task = 1 << 18;

constexpr auto base_codes = [] {
  std::array<std::uint8_t, 256> codes;
  codes.fill(no_base);
  codes['A'] = codes['a'] = 0;
  codes['C'] = codes['c'] = 1;
  codes['G'] = codes['g'] = 2;
  codes['T'] = codes['t'] = codes['U'] = codes['u'] = 3;
  return codes;
}();

// Adds the window's words to `counts`, and returns how many of its bases are valid.
Index count_words(std::string_view window, int k, std::span<std::int64_t> counts) {
  const std::size_t mask = counts.size() - 1;
  std::size_t word = 0;
  Index run = 0;
  Index valid = std::ssize(window);
  for (const unsigned char base : window) {
    const std::uint8_t code = base_codes[base];
    if (code == no_base) [[unlikely]] {
      run = 0;
      --valid;
      continue;
    }
    word = word * 4 + code;
    if (++run >= k) ++counts[word & mask];
  }
  return valid;
}

}  // namespace

Profiles frequencies(std::string_view bases, std::span<const std::int64_t> starts,
                     std::span<const std::int64_t> ends, const Options& options, Team& team) {
  const Index windows = std::ssize(starts);
  const Index words = std::ssize(options.columns);
  require(options.k >= 1 && options.k <= 8 && words == Index{1} << (2 * options.k),
          "expected a column for each word");
  const auto [lowest, highest] = std::ranges::minmax(options.columns);
  require(lowest >= 0 && highest < words, "a column is out of range");
  require(std::ssize(ends) == windows, "expected an end for each start");
  Index work = 1;
  for (Index i = 0; i < windows; ++i) {
    require(0 <= starts[i] && starts[i] <= ends[i] && ends[i] <= std::ssize(bases),
            "a window is out of range");
    work += ends[i] - starts[i] + words;
  }

  Profiles result{Matrix<double>(windows, highest + 1), std::vector<std::int64_t>(windows)};
  const Index grain = 1 + windows * bases_per_task / work;
  team.for_ranges(windows, grain, [&](Index begin, Index end, int) {
    std::vector<std::int64_t> counts(words);
    for (Index i = begin; i < end; ++i) {
      std::ranges::fill(counts, 0);
      const auto window = bases.substr(starts[i], ends[i] - starts[i]);
      result.valid_bases[i] = count_words(window, options.k, counts);
      const auto total = std::reduce(counts.begin(), counts.end());
      if (total == 0) continue;
      const auto row = result.frequencies.row(i);
      for (Index word = 0; word < words; ++word) row[options.columns[word]] += counts[word];
      for (double& count : row) count /= total;
    }
  });
  return result;
}

}  // namespace somics::kmers
