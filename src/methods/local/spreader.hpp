// How long a region's messages go on, and when GaBP gives way to SOR.
#pragma once

#include <span>

#include "methods/local/region.hpp"

namespace gabp {

class Spreader {
 public:
  struct Outcome {
    bool settled;
    double work;  ///< In the units of Region::work().
  };

  /// Passes messages from `seeds` until no row holds more than `allowance`, plain and scaled. Gives up at a
  /// zero pivot, or as soon as the work is on course to pass `budget`.
  Outcome spread(Region& region, std::span<const Index> seeds, Norms allowance, double budget);

 private:
  bool gabp_has_failed_ = false;  ///< Where SOR then settled, so the next region starts with that.
};

}  // namespace gabp
