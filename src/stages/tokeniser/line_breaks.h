#pragma once

#include "stages/tokeniser/graphemes.h"

namespace arcmix {

/// Of the line breaks in a paragraph, which all come as kMeant, takes back those that wrapping
/// made, and marks those before the items of a list.
void judge_line_breaks(std::span<Grapheme> text, Arena& arena);

}  // namespace arcmix
