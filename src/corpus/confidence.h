// How sure a parse is, and how CoNLL-U holds that.
#pragma once

#include <span>

#include "corpus/sentence.h"
#include "doc/rewrite.h"

namespace arcmix {

/// Nothing unless it is from 0 to 1.
std::optional<Chance> to_chance(double probability);
/// As in "0.970".
std::string chance_text(Chance chance);

/// ColumnPlan::kNone if the layout has no MISC, or no comments.
size_t confidence_column(const Layout& layout);
void require_place_for_confidence(const TextSentence& sentence);

/// HeadProb and LabelProb of one of the sentence's words. What is no probability counts as missing.
WordChances read_chances(const TextSentence& sentence, const Row& token);
Chance read_sentence_chance(const TextSentence& sentence);

/// Whether it may have any, in MISC or in a comment.
bool has_chances(const TextSentence& sentence);

/// A MISC cell with these chances in place of any that it had.
std::string misc_with(WordChances chances, const TextSentence& sentence, const Row& token);

constexpr std::string_view kConfidenceComment = "confidence";

}  // namespace arcmix
