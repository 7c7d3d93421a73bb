#pragma once

#include "stages/parser/parser.h"

namespace arcmix {

/// Parses with dropout and costs, and compares the result with `gold`, which must be among the
/// candidates. The mistake has cost 0 if they are the same.
Mistake find_mistake(const Parser& parser, const ParserInput& input, const Candidates& candidates,
                     const WeightView& weights, ConstTree gold,
                     const Regularisation& regularisation, Arena& arena);

}  // namespace arcmix
