#pragma once

#include <span>

#include "weights/key.h"

namespace arcmix {

/// No class, or no group.
constexpr int32_t kNoClass = -1;

/// Lists of scores come in whole blocks of this many.
constexpr size_t kClassBlock = 16;

/// The first class with the best score, passing over those whose entry in `groups` is `left_out` or
/// kNoClass. It is kNoClass if that leaves none. `scores` is at least as long as `groups`.
int32_t best_class(std::span<const Weight> scores, std::span<const int32_t> groups,
                   int32_t left_out = kNoClass);

}  // namespace arcmix
