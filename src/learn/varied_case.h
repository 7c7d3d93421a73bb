#pragma once

#include "base/random.h"
#include "doc/doc.h"
#include "stages/model_spec.h"

namespace arcmix {

/// Some people write without capitals, and some with nothing else.
enum class LetterCase : uint8_t { kAsWritten, kLower, kUpper };

inline bool varies_case(const ModelSpec& model) {
  return model.has("tokeniser") && model.alphabet->is_stored();
}

inline LetterCase draw_letter_case(Random& random) {
  const uint32_t draw = random.below(100);
  return draw < 7 ? LetterCase::kLower : draw < 10 ? LetterCase::kUpper : LetterCase::kAsWritten;
}

inline std::string in_case(std::string_view text, LetterCase wanted, const CharacterTable& table) {
  std::string changed;
  for (; !text.empty(); text.remove_prefix(decode(text).bytes)) {
    const int32_t letter = decode(text).character;
    append_utf8(wanted == LetterCase::kUpper ? table.upper(letter) : table.lower(letter), changed);
  }
  return changed;
}

/// Puts a share of the sentences in another case, and then returns the words as they were.
inline std::span<const Lexeme*> vary_case(std::span<Token> tokens, Random random,
                                          Vocabulary& vocabulary, Arena& arena) {
  const LetterCase wanted = draw_letter_case(random);
  if (wanted == LetterCase::kAsWritten) return {};
  BoundedList<const Lexeme*> as_written(arena, tokens.size());
  for (Token& token : tokens) {
    const Lexeme& word = *token.lexeme;
    as_written.push_back(&word);
    token.lexeme = &vocabulary.lexeme(in_case(word.text, wanted, word.alphabet->characters()));
  }
  return as_written.items();
}

}  // namespace arcmix
