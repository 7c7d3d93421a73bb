#pragma once

#include "weights/key.h"

namespace arcmix {

/// 2 to the power of minus `score`, times kOne. A parabola is within 0.4% on each octave.
inline int64_t power_of_half(int64_t score) {
  if (score >= 16 * kOne) return 0;
  const int64_t fraction = score % kOne;
  return (kOne - fraction * (43 * kOne - 11 * fraction) / (64 * kOne)) >> (score / kOne);
}

}  // namespace arcmix
