#pragma once

#include "doc/alphabet.h"

namespace arcmix {

/// From Unicode's data, and from how often training saw each character, with accents composed.
Alphabet::LetterRules find_letter_rules(std::span<const uint64_t> counts);

}  // namespace arcmix
