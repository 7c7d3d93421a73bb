// How sure a parse is, and how CoNLL-U holds that.
#pragma once

#include <span>

#include "base/arena.h"
#include "doc/rewrite.h"
#include "io/tables/sentence.h"

namespace arcmix {

/// Nothing unless it is from 0 to 1.
std::optional<Probability> to_thousandths(double probability);
/// As in "0.970".
std::string probability_text(Probability thousandths);

/// ColumnPlan::kNone if the layout has no MISC, or no comments.
size_t confidence_column(const Layout& layout);
void require_place_for_confidence(const TextSentence& sentence);

/// HeadProb and LabelProb of one of the sentence's words. What is no probability counts as missing.
WordProbabilities read_word_probabilities(const TextSentence& sentence, const Row& token);
/// Those of all its words, or nothing if it has none.
std::vector<WordProbabilities> read_word_probabilities(const TextSentence& sentence);
Probability read_sentence_probability(const TextSentence& sentence);

/// A parse takes the arcs that it was given as certain. This gives those that an `earlier` parse
/// had guessed their probabilities back, so that no guess passes for gold.
void keep_doubts(std::span<const WordProbabilities> earlier, Confidence& confidence, Arena& arena);

/// Whether it may have any, in MISC or in a comment.
bool has_probabilities(const TextSentence& sentence);

/// A MISC cell with these probabilities in place of any that it had.
std::string misc_with(WordProbabilities probabilities, const TextSentence& sentence,
                      const Row& token);

constexpr std::string_view kConfidenceComment = "confidence";

constexpr std::string_view kHeadField = "HeadProb=";
constexpr std::string_view kLabelField = "LabelProb=";

}  // namespace arcmix
