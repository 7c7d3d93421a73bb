#pragma once

#include "decode/head_automata.h"

namespace arcmix {

/// Whether the arc between `a` and `b` crosses that between `c` and `d`. Arcs that share a word
/// do not.
constexpr bool arcs_cross(int a, int b, int c, int d) {
  const int c_side = (c - a) * (c - b);  // Below zero between the two, and above it outside them.
  const int d_side = (d - a) * (d - b);
  return int64_t{c_side} * d_side < 0;
}

/// Lets arcs cross: moves one word at a time to the candidate head that raises the tree's score
/// most, until no move does (McDonald and Pereira, 2006). The tree keeps its one root.
///
/// `if_crossed` is empty, or has what each candidate arc adds to the score while any other crosses
/// it. `margins` are those of the tree that it starts from. They fall to what the word's best move
/// would lose, and a word that has moved has only that.
void reattach(const HeadAutomata& automata, std::span<const Score> if_crossed, Tree heads,
              Arena& arena, WantedMargins margins = {});

}  // namespace arcmix
