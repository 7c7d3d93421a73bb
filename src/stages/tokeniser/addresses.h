#pragma once

#include "stages/tokeniser/questions.h"

namespace arcmix {

/// The first URL, e-mail address, handle, hashtag or file name in `chunk`, which has no spaces,
/// less any punctuation after it. If there is none, the empty range at the chunk's end.
Range find_address(const KnownText& known, Range chunk);

}  // namespace arcmix
