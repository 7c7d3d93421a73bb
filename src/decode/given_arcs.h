// Finding a tree around arcs that are fixed in advance.
#pragma once

#include "decode/candidates.h"

namespace arcmix {

/// In place of a given head: the word may take any, or any but the root.
constexpr Position kAnyHead = UINT16_MAX;
constexpr Position kAnyWord = UINT16_MAX - 1;
constexpr bool is_open(Position head) { return head >= kAnyWord; }

/// The decoders find projective trees, and given arcs may fit none. So a search keeps to as many of
/// them as one can have, and the others are imposed on its result.
struct GivenArcs {
  /// None at all.
  GivenArcs() = default;
  /// `given` has no cycle and at most one root. If it leaves no word to be the root, kAnyWord is
  /// read as kAnyHead.
  GivenArcs(ConstTree given, Arena& arena);

  ConstTree heads;
  ConstTree projective;  // The same, with kAnyWord for those that are left to impose.
  bool must_cross = false;
};

/// Makes every arc impossible that `given` rules out. A given arc that was impossible scores 0.
void restrict_to(ConstTree given, const ArcMatrix& arcs);

/// Gives each word of a tree its given head. Where that would close a cycle, another word on it
/// moves, at the least loss by `arcs`. The tree's root must be open in `given`, or be its root.
void impose(ConstTree given, const ArcMatrix& arcs, Tree heads, Arena& arena);

/// For a search that starts from `tree`, which agrees with `given`: a word with a given head has
/// only that, and the others have their heads in `tree` beside their `candidates`.
Candidates candidates_around(ConstTree given, ConstTree tree, const Candidates& candidates,
                             Arena& arena);

}  // namespace arcmix
