// Facts about the heads of a sentence's tokens. All run in about linear time.
#pragma once

#include <span>

#include "base/arena.h"
#include "corpus/sentence.h"

namespace arcmix {

/// A word (from 1) on a cycle, or 0 if there is none. Every head must be in range.
size_t find_cycle(std::span<const Token> tokens, Arena& arena);

/// The arcs that pass over a word which their head does not dominate. The heads must form a tree.
size_t count_crossing_arcs(std::span<const Token> tokens, Arena& arena);

/// Where several words have head 0, attaches the others to the first that is not punctuation.
void keep_one_root(std::span<Token> tokens);

}  // namespace arcmix
