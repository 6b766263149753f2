// Choosing the rows that a network learns from.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "neighborly/table.hpp"

namespace somics::neighborly {

// 0 to count - 1 in order, or a random `size` of them, in order, if there are more.
std::vector<Index> draw_subset(Index count, Index size, Random& random);

// For each row of `values`, the position of the first with the same values. Missing equals missing.
std::vector<Index> first_equal_rows(MatrixView<const float> values);

// The positions of one copy of each row whose duplicates all share its class. A class that would be
// left with no row keeps one copy of each of its rows.
std::vector<Index> consistent_rows(const Table<float>& table);

// Cuts the larger classes among `rows` down to the size of the median one, at random. With two
// classes that is the smaller; with more, one rare class does not starve the others.
std::vector<Index> balanced_rows(std::vector<Index> rows, const Table<float>& table,
                                 Random& random);

}  // namespace somics::neighborly
