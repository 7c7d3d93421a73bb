#pragma once

#include <string>

#include "eval/tally.h"

namespace arcmix {

/// An SVG of a sentence: the system's arcs above the words, with its errors marked, and below them
/// the gold arcs that it missed. Right-to-left text runs from the right.
std::string draw_trees(std::span<const Token> gold, std::span<const Token> system,
                       Convention convention);

}  // namespace arcmix
