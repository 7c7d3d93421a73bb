#pragma once

#include "stages/pruner/pruner.h"

namespace arcmix {

struct Gradient {
  std::span<KeyWeight> terms;  // A key may come more than once.
  size_t wrong_heads;
};

/// A step of `step_size` up the log-likelihood of `gold`, worked out in integers.
Gradient pruner_gradient(const Pruner& pruner, bool crossing, const ParserInput& input,
                         const WeightView& weights, ConstTree gold, Weight step_size, Arena& arena);

}  // namespace arcmix
