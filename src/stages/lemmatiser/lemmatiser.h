#pragma once

#include <tsl/robin_map.h>

#include "base/hash.h"
#include "stages/feature_list.h"
#include "stages/lemmatiser/edit.h"
#include "stages/lexicon.h"
#include "stages/stage.h"

namespace arcmix {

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

  Spelling form;
  uint32_t lower;
  uint32_t category;  // UPOS, or else XPOS.
  uint64_t tags;
};

/// Gives a form the lemma that it most often had with these tags. For any other, it ranks the
/// lemmas that the known edits would give.
class Lemmatiser final : public PartStage {
 public:
  static constexpr std::string_view kName = "lemmatiser";
  /// The setting that lists the edits, commonest first.
  static constexpr std::string_view kEdits = "edits";

  /// An edit's index and a casing, as the lexicon holds them.
  static uint16_t rule_of(size_t edit, Casing casing) {
    return static_cast<uint16_t>(edit * kCasings.size() + index_of(casing));
  }

  /// The lexicon has this for each edit, so that one that only a hidden block has is not tried.
  static uint64_t edit_key(size_t edit) { return combine(5, edit); }

  struct Candidate {
    Letters lemma;
    std::span<Key> features;
  };

  explicit Lemmatiser(const ModelSpec& model);

  /// Fills in the lemmas that are missing, or with `retag` all.
  void annotate(Batch& batch, Arena& arena) const override;
  /// Gives another lemma to each word whose tag the labeller changed.
  void revise(Batch& batch, Arena& arena) const override;

  /// Nothing unless the lexicon has the form with these tags.
  std::optional<Letters> look_up(const TaggedWord& word, Lexicon::View lexicon,
                                 Arena& arena) const {
    return apply(lexicon.find(word.exact_key()), word.form, arena);
  }
  /// The first is the form in lower case.
  std::span<Candidate> candidates(const TaggedWord& word, bool starts_sentence,
                                  Lexicon::View lexicon, Arena& arena) const;

  const Lexicon& lexicon() const { return lexicon_; }
  ColumnSet columns() const { return columns_; }

 private:
  const Lexeme& lemma_of(const Token& token, bool starts_sentence, Doc& doc) const;
  std::optional<Letters> apply(std::optional<uint16_t> rule, const Spelling& form,
                               Arena& arena) const;
  std::span<const Edit*> edits_for(const TaggedWord& word, Lexicon::View lexicon,
                                   Arena& arena) const;

  ColumnSet columns_;
  std::vector<Edit> edits_;
  Edit no_edit_;
  tsl::robin_map<uint32_t, std::vector<uint16_t>>
      edits_by_ending_;  // By the hash of what they cut.
  Lexicon lexicon_;
};

}  // namespace arcmix
