#pragma once

#include "stages/parser/parser.h"

namespace arcmix {

/// Parses with dropout and costs, and compares the result with `gold`, which must be among the
/// candidates. The mistake has cost 0 if they are the same.
///
/// For a partial tree, `given` has the heads of `gold` that are known. Only those count, and the
/// tree to learn is the parser's own best around them.
Mistake find_mistake(const Parser& parser, const ParserInput& input, const Candidates& candidates,
                     const WeightView& weights, ConstTree gold,
                     const Regularisation& regularisation, Arena& arena, ConstTree given = {});

}  // namespace arcmix
