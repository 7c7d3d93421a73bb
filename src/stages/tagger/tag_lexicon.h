#pragma once

#include "features/words.h"
#include "stages/lexicon.h"

namespace arcmix {

/// A tagger's lexicon has the tags of each form under the form's hash, and under this key the
/// coarse tags of all forms that start alike.
uint64_t stem_key(const Lexeme& word);

Lexeme::KnownTags look_up_tags(const Lexicon::View& lexicon, const Lexeme& word);

/// Sets the attributes `seen`, `stemseen` and `base`. A lexeme has them for the whole lexicon.
void set_known_tags(const Lexicon::View& lexicon, std::span<const Token> tokens, Words& words);

/// For learning, after `set_known_tags` and word dropout. A new word has neither a known form nor
/// known tags, so dropped words lose their tags, and half of those without tags lose their form.
void pass_off_as_new(Words& words, uint64_t seed);

}  // namespace arcmix
