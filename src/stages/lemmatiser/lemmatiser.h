#pragma once

#include <tsl/robin_map.h>

#include "base/hash.h"
#include "stages/feature_list.h"
#include "stages/lemmatiser/edit.h"
#include "stages/lexicon.h"
#include "stages/stage.h"

namespace arcmix {

/// What a word's place says of its capitals. Stored models depend on the numbers.
enum class WordPlace : uint8_t { kInside, kFirst, kAmongCapitals };

/// A word as the lemmatiser sees it, with the keys that its lexicon has for it.
struct TaggedWord {
  TaggedWord(const Token& token, ColumnSet columns, Arena& arena);

  // The values of these are rules.
  uint64_t exact_key() const { return combine(0, hash32(form.in(Casing::kAsGiven)), tags); }
  uint64_t category_key() const { return combine(1, lower, category); }
  uint64_t form_key() const { return combine(2, lower); }
  // These only say that a lemma was seen.
  static uint64_t lemma_key(uint32_t lemma) { return combine(3, lemma); }
  uint64_t lemma_in_category_key(uint32_t lemma) const { return combine(4, lemma, category); }

  // These are for the lexicon of contexts. The first says that the lemma depends on the tree.
  uint64_t ambiguity_key() const { return combine(6, lower, tags); }
  uint64_t context_key(const Token& token, std::span<const Token> sentence) const;

  Spelling form;
  uint32_t lower;
  uint32_t category;  // UPOS, or else XPOS.
  uint64_t tags;
  const CharacterTable& table;
  bool is_typo;  // Its lemma says more about one writer than about the form.
};

/// Gives a form the lemma that it most often had with these tags. For any other, it ranks the
/// lemmas that the known edits would give.
class Lemmatiser final : public PartStage {
 public:
  static constexpr std::string_view kName = "lemmatiser";
  /// The setting that lists the edits, commonest first.
  static constexpr std::string_view kEdits = "edits";

  /// The setting that says how far an edit must lead to give a lemma that training never had. A
  /// model without it takes any lemma that wins, even for an address or after one typo.
  static constexpr std::string_view kLeastLead = "least lead";

  // Version 3 has these two settings. It also knows words in capitals and doubled letters, and
  // leaves the starts of numbers alone.
  /// How much it counts for a new lemma that it is a word which the model knows.
  static constexpr std::string_view kWorthOfAWord = "worth of a word";
  /// A lexicon of the rules that short forms have by their place in the tree, as `'s` does.
  static constexpr std::string_view kContexts = "contexts";

  /// An edit's index and a casing, as the lexicon holds them.
  static uint16_t rule_of(size_t edit, Casing casing) {
    return static_cast<uint16_t>(edit * kCasings.size() + index_of(casing));
  }

  /// The lexicon has this for each edit, that may be tried on any form. The others are irregular.
  static uint64_t edit_key(size_t edit) { return combine(5, edit); }

  struct Candidate {
    Letters lemma;
    std::span<Key> features;
    bool is_unedited;  // But for its case.
    bool is_known;
  };

  explicit Lemmatiser(const ModelSpec& model);

  /// Fills in the lemmas that are missing, or with `retag` all.
  void annotate(Batch& batch, Arena& arena) const override;
  /// Gives another lemma to each word whose tag the labeller changed, or whose tree calls for one.
  void revise(Batch& batch, Arena& arena) const override;

  /// Nothing unless the lexicon has the form with these tags.
  std::optional<Letters> look_up(const TaggedWord& word, Lexicon::View lexicon,
                                 Arena& arena) const {
    const uint64_t key = word.exact_key();
    return apply(word.is_typo && least_lead_ ? lexicon.find_common(key) : lexicon.find(key),
                 word.form, arena);
  }
  /// The first is the form in lower case. With `as_new`, the lexicon tells nothing of the word.
  std::span<Candidate> candidates(const TaggedWord& word, WordPlace place, Lexicon::View lexicon,
                                  Arena& arena, bool as_new = false) const;

  /// The first is no edit at all.
  std::span<const Edit*> edits_for(const TaggedWord& word, Lexicon::View lexicon,
                                   Arena& arena) const;
  /// Of any other.
  size_t index_of_edit(const Edit& edit) const { return &edit - edits_.data(); }

  const Lexicon& lexicon() const { return lexicon_; }
  /// Whether the model has `kLeastLead`.
  bool is_careful() const { return least_lead_.has_value(); }
  bool is_version_3() const { return worth_of_a_word_.has_value(); }
  WordPlace place_of(std::span<const Token> sentence, size_t word) const;
  ColumnSet columns() const { return columns_; }

 private:
  struct Found {
    const Tags* tags;
    const Lexeme* lemma;
    WordPlace place;
    bool depends_on_tree;
  };

  /// Remembers the answers of `find_lemma`.
  void set_lemma(std::span<Token> sentence, size_t word, Doc& doc) const;
  Found find_lemma(const Token& token, WordPlace place, Doc& doc) const;
  static const Lexeme& lexeme_for(Letters lemma, const Lexeme& form, Doc& doc);
  const Candidate& best_candidate(const TaggedWord& word, const Lexeme& form, WordPlace place,
                                  Doc& doc) const;
  std::optional<Letters> apply(std::optional<uint16_t> rule, const Spelling& form,
                               Arena& arena) const;

  ColumnSet columns_;
  std::vector<Edit> edits_;
  Edit no_edit_;
  tsl::robin_map<uint32_t, std::vector<uint16_t>>
      edits_by_ending_;  // By the hash of what they cut.
  Lexicon lexicon_;
  Lexicon contexts_;
  std::optional<Weight> least_lead_;
  std::optional<Weight> worth_of_a_word_;
};

}  // namespace arcmix
