// Between the public API's probabilities and the probabilities used inside.
#pragma once

#include "arcmix/treebank.h"
#include "io/tables/confidence.h"

namespace arcmix {

/// An empty `confidence` empties them.
void set_probabilities(Confidence confidence, Sentence& sentence);

/// One for each word. Throws for a probability that is not from 0 to 1.
std::vector<WordProbabilities> probabilities_of(const Sentence& sentence);

/// `sentence` has the words of `text`.
void read_probabilities(const TextSentence& text, Sentence& sentence);

/// Puts them into the sentence that `out` has from `start` on, if it has any and `layout` has a
/// place. Text that says the same already stays as it is. Throws for one that is not from 0 to 1.
void write_probabilities(const Sentence& sentence, const Layout& layout, size_t start,
                         std::string& out);

}  // namespace arcmix
