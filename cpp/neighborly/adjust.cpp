#include "neighborly/adjust.hpp"

#include <algorithm>
#include <tuple>

#include "neighborly/prepare.hpp"

namespace somics::neighborly {

Regions adjust_regions(Regions regions, const AdjustOptions& options) {
  const Index count = regions.weights.rows;
  const auto twins = first_equal_rows(regions.weights);
  auto& members = regions.counts;
  std::vector<Index> sizes(count);
  for (Index region = 0; region < count; ++region) {
    for (Index c = 0; c < members.columns; ++c) {
      sizes[twins[region]] += members(region, c);
      if (twins[region] != region) members(twins[region], c) += members(region, c);
    }
  }

  const auto agreeing = [&](Index region) { return members(region, regions.classes[region]); };
  const auto passes = [&](Index region) {
    return sizes[region] >= options.min_size &&
           static_cast<double>(agreeing(region)) / sizes[region] >= options.min_dilution;
  };
  const auto merit = [&](Index region) {
    return std::tuple(passes(region), 2 * agreeing(region) - sizes[region]);
  };
  std::vector<Index> best_of_class(members.columns, -1);
  for (Index region = 0; region < count; ++region) {
    if (sizes[region] == 0) continue;
    for (std::int32_t c = 0; c < members.columns; ++c) {
      if (members(region, c) > agreeing(region)) regions.classes[region] = c;
    }
    Index& best = best_of_class[regions.classes[region]];
    if (best < 0 || merit(region) > merit(best)) best = region;
  }

  std::vector<Index> kept;
  for (Index region = 0; region < count; ++region) {
    if (passes(region) || region == best_of_class[regions.classes[region]]) kept.push_back(region);
  }
  std::ranges::stable_sort(kept, [&](Index a, Index b) { return sizes[a] > sizes[b]; });

  Regions result{{std::ssize(kept), regions.weights.columns},
                 {},
                 {std::ssize(kept), members.columns},
                 std::move(regions.region_of_row)};
  std::vector<std::int32_t> numbers(count, -1);
  for (Index number = 0; number < std::ssize(kept); ++number) {
    numbers[kept[number]] = number;
    std::ranges::copy(regions.weights.row(kept[number]), result.weights.row(number).begin());
    std::ranges::copy(members.row(kept[number]), result.counts.row(number).begin());
    result.classes.push_back(regions.classes[kept[number]]);
  }
  for (auto& region : result.region_of_row) region = numbers[twins[region]];
  return result;
}

}  // namespace somics::neighborly
