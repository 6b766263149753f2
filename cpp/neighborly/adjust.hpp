// The four adjustment rules, which turn grown regions into a predictor.
#pragma once

#include "neighborly/grow.hpp"

namespace somics::neighborly {

struct AdjustOptions {
  double min_dilution;
  Index min_size;
};

// Merges regions with equal weights, gives each its dominant class, and removes the diluted and the
// small, though never a class's best. The largest region comes first.
Regions adjust_regions(Regions regions, const AdjustOptions& options);

}  // namespace somics::neighborly
