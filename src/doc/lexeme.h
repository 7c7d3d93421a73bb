#pragma once

#include <array>
#include <span>
#include <string_view>
#include "doc/alphabet.h"
#include "doc/attributes.h"

namespace arcmix {

/// A word type, with all that depends only on its letters and on the model.
struct Lexeme {
  /// The digits of `cluster` and of `guesses` have these bases.
  static constexpr size_t kBranches = 32;
  static constexpr size_t kGuessedTags = 64;
  /// A word's vector in brief: for each slice of it, four bits that name the nearest mean.
  using VectorCode = std::array<uint8_t, 16>;

  /// Sets the attributes of the spelling. All three must outlive it.
  Lexeme(std::string_view typed, std::string_view normal_form, const Alphabet& of_model);

  /// From the tagger's lexicon: the values of the attributes `seen`, `stemseen` and `base`.
  struct KnownTags {
    uint32_t seen = 0;
    uint32_t stem_seen = 0;
    uint32_t base = 0;
  };

  /// What a stage has worked out for it from its weights; see `Vocabulary::memo`.
  struct Memo {
    void* items = nullptr;
    uint64_t edition = 0;
  };
  enum MemoKind : uint8_t { kLstmInput, kTagScores, kLemmas, kMemoKinds };

  /// From the word's vector. `cluster` is 1 more than the broad cluster, and then the narrow one.
  /// `guesses` is how sure the guess is, from 1 to 3, then the likeliest tag, and then the next.
  void set_vector(uint16_t cluster, uint16_t guesses);

  /// The last that is given for this UPOS, or else for any. Empty if there is none.
  std::string_view given_lemma(std::string_view upos) const;

  uint32_t operator[](Attribute attribute) const { return hashes[index_of(attribute)]; }

  std::string_view text;      // As it was typed, which only a writer and the tokeniser look at.
  std::string_view normal;    // What every other stage sees.
  std::string_view spelling;  // What its lemma is made from.
  /// From the user's exceptions: pairs of a UPOS, or none, and a lemma. Each of those ends in a
  /// tab.
  std::string_view given_lemmas;
  const Alphabet* alphabet;
  /// By Attribute. Those of the lemma and of the tagger's lexicon are 0.
  std::array<uint32_t, index_of(Attribute::kTag)> hashes{};
  KnownTags known;
  const VectorCode* vector_code = nullptr;  // Only for an LSTM.
  bool is_punctuation;
  mutable std::array<Memo, kMemoKinds> memos{};
};

/// The characters that the attribute `form` is a hash of: in lower case, with 0 for any digit. They
/// last until the thread next makes a Lexeme or calls this.
std::span<const int32_t> folded(std::string_view form, const CharacterTable& table);

/// The value of the attribute `cased`.
uint32_t cased_hash(std::string_view form);

}  // namespace arcmix
