#pragma once

#include "decode/score.h"

namespace arcmix {

/// The best projective tree with exactly one root (Eisner, 1996), in cubic time. Some such tree
/// must have no impossible arc.
Tree best_projective_tree(const ArcMatrix& arcs, Arena& arena);

struct MaxMarginals {
  Tree best_tree;
  ArcMatrix best_with;  // For each arc, the score of the best projective tree that has it.
};

/// Some tree must have no impossible arc. An arc that is in no such tree scores below all of them.
MaxMarginals max_marginals(const ArcMatrix& arcs, Arena& arena);

/// The projective tree that keeps the most arcs of `gold`, a tree with one root. A word that must
/// move goes to its nearest possible ancestor.
Tree projectivise(ConstTree gold, Arena& arena);

}  // namespace arcmix
