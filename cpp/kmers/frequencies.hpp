// Oligonucleotide frequencies of windows of DNA.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"
#include "core/team.hpp"

namespace somics::kmers {

struct Options {
  int k = 4;  // the length of a word, from 1 to 8
  // The column that counts each of the 4^k words, in alphabetical order. A word and its reverse
  // complement share one in a canonical signature.
  std::span<const std::int64_t> columns;
};

struct Profiles {
  Matrix<double> frequencies;  // windows x columns; a row sums to 1, or to 0 if it has no word
  std::vector<std::int64_t> valid_bases;  // per window: how many are A, C, G, T or U
};

// Counts the words in each window [starts[i], ends[i]) of `bases`. Case does not matter, U is T,
// and no word spans any other letter.
Profiles frequencies(std::string_view bases, std::span<const std::int64_t> starts,
                     std::span<const std::int64_t> ends, const Options& options, Team& team);

}  // namespace somics::kmers
