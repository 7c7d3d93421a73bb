#pragma once

#include <string>
#include <vector>

#include "eval/word_alignment.h"

namespace arcmix {

/// What a system says of the words of one gold sentence.
struct SystemView {
  /// One for each gold word. A word that the system lacks is wrong in every field. It is its own
  /// head, as is a word whose head in the system is no word of this sentence.
  std::vector<Row> tokens;
  /// The sentence that each of those comes from; null for a word that the system lacks.
  std::vector<const TextSentence*> sources;
  /// The system's words for this span of text, with `‖` where its sentences end. Empty if they
  /// are the gold sentence.
  std::string own_split;
};

/// One for each gold sentence. The tokens point into both passages.
std::vector<SystemView> view_by_gold(const Passage& gold, const Passage& system,
                                     const WordAlignment& alignment);

}  // namespace arcmix
