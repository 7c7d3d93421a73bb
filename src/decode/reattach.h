#pragma once

#include "decode/head_automata.h"

namespace arcmix {

/// Lets arcs cross: moves one word at a time to the candidate head that raises the tree's score
/// most, until no move does (McDonald and Pereira, 2006). The tree keeps its one root.
void reattach(const HeadAutomata& automata, Tree heads);

}  // namespace arcmix
