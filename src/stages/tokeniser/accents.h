// Some languages write capitals without accents. The tokeniser's lexicon knows where the words of
// the treebank have theirs, so that later stages can read such a word as the one that it is.
#pragma once

#include "stages/tokeniser/questions.h"

namespace arcmix {

/// Calls `note` with the lexicon's keys and values for a word's accents.
void note_accents(std::string_view word, const CharacterTable& table,
                  const std::function<void(uint64_t key, uint16_t value)>& note);

/// Puts them back into a word in capitals that lacks them, unless it is a known token as it stands.
void restore_accents(std::string& word, const Alphabet& alphabet, Lexicon::View lexicon);

}  // namespace arcmix
