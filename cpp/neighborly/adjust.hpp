// The four adjustment rules, which turn grown regions into a predictor.
#pragma once

#include "neighborly/grow.hpp"

namespace somics::neighborly {

struct AdjustOptions {
  double min_dilution;  // the share of a region's members that must have its class
  Index min_size;       // the members that it must have
};

// Merges regions with equal weights, gives each its dominant class, and removes the diluted and the
// small, though never a class's best. The largest region comes first.
Regions adjust_regions(Regions regions, const AdjustOptions& options);

}  // namespace somics::neighborly
