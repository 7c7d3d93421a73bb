#pragma once

#include <tsl/robin_map.h>
#include <memory>
#include "base/record.h"
#include "doc/character_table.h"

namespace arcmix {

/// How a model reads characters: their traits, what is only typography, and the symbols that it has
/// seen. It gives a token the one normal form that every stage sees. Threads may share one.
class Alphabet {
 public:
  /// Characters from here on are too rare to count one by one.
  static constexpr int32_t kEndOfCounted = 0x20000;
  /// Any dash but a hyphen becomes this.
  static constexpr int32_t kDash = U'—';

  /// What training has seen of characters, after typography is folded.
  struct Counts {
    static constexpr size_t kBytes = 2 * sizeof(uint64_t) * kEndOfCounted;

    std::vector<uint64_t> anywhere = std::vector<uint64_t>(kEndOfCounted);
    /// As a whole token or, for a combining mark, as the start of a word.
    std::vector<uint64_t> alone = std::vector<uint64_t>(kEndOfCounted);
    uint64_t smileys = 0;
  };

  /// For a model that has none stored. It folds only apostrophes, and with `is_literal` nothing.
  explicit Alphabet(bool is_literal = true);
  /// Throws if the record is damaged.
  explicit Alphabet(Record stored);
  /// It folds typography, and takes every symbol as it is.
  static Alphabet before_counting();
  static Alphabet from_counts(const Counts& counts);

  /// Empty for a model of a release that stored none. Stages keep such a model's behaviour.
  const Record& record() const { return record_; }
  bool is_stored() const { return !record_.fields().empty(); }
  const CharacterTable& characters() const { return characters_; }

  /// What the character is a typographic variant of; empty if it is none.
  std::u32string_view plain(int32_t character) const {
    if (character < 0x80) return {};
    const auto found = folds_.find(character);
    return found == folds_.end() ? std::u32string_view() : found->second;
  }

  /// The token that stands in for a symbol which training did not see; otherwise empty.
  std::string_view stand_in(int32_t character) const;

  /// A token's normal form.
  void normalise(std::string_view typed, std::string& normal) const;
  /// What its lemma is made from. Letters, apostrophes and hyphens are plain, and no more.
  void spell(std::string_view typed, std::string& spelling) const { fold(typed, true, spelling); }
  /// With all typography folded, but no stand-in.
  void fold(std::string_view typed, bool only_letters, std::string& out) const;

 private:
  Record record_;
  bool is_literal_ = false;
  CharacterTable characters_;
  tsl::robin_map<int32_t, std::u32string> folds_;
  std::u32string known_symbols_;        // Sorted.
  std::vector<std::string> stand_ins_;  // By SymbolClass.
};

}  // namespace arcmix
