#pragma once

#include <span>

#include "weights/key.h"

namespace arcmix {

/// Weights as the pruner and the parser read them, whether finished or still being trained.
class WeightView {
 public:
  /// `sums[i]` becomes the total weight of the keys from `ends[i - 1]` (or 0) up to `ends[i]`.
  /// Sums wrap on overflow, alike on every processor.
  virtual void sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                          std::span<Weight> sums) const = 0;

 protected:
  ~WeightView() = default;
};

}  // namespace arcmix
