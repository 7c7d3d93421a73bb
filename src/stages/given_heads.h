#pragma once

#include "stages/model_spec.h"

namespace arcmix {

/// What the `length` words from `first` on have for heads, as `GivenArcs` takes it. A head beyond
/// them is open. A label without a head says whether its word is the root, if the model has seen it
/// only on the root or only off it. The heads may have no cycle, and at most one may be 0.
Tree given_heads(std::span<const Token> sentence, size_t first, size_t length,
                 const ModelSpec& model, Arena& arena);

}  // namespace arcmix
