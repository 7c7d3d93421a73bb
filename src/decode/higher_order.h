#pragma once

#include "decode/head_automata.h"

namespace arcmix {

/// The best projective tree with exactly one root, exact over the candidate arcs, which must hold
/// one. This is Eisner's algorithm with siblings and grandparents (Koo and Collins, 2010).
/// A word's margin is to the best such tree in which it has another head.
Tree best_projective_tree(const HeadAutomata& automata, Arena& arena, WantedMargins margins = {});

}  // namespace arcmix
