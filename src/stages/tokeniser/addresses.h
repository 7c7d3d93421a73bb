#pragma once

#include "stages/tokeniser/graphemes.h"

namespace arcmix {

/// The first URL or e-mail address in `chunk`, which has no spaces, less any punctuation after it.
/// If there is none, the empty range at the chunk's end.
Range find_address(const Graphemes& text, Range chunk);

}  // namespace arcmix
