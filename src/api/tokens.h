// Between the public API's words, which own their text, and the tokens used inside.
#pragma once

#include <functional>

#include "arcmix/treebank.h"
#include "io/tables/confidence.h"
#include "io/tables/sentence.h"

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

/// The tokens point into `sentence`. Throws for what no file could hold, such as a tab in a word.
std::vector<Row> to_tokens(const Sentence& sentence);

/// With its source, and the offsets and probabilities that its MISC gives.
Sentence to_sentence(const TextSentence& text);

/// A sentence's source, not yet split into words.
TextSentence to_lines(std::string_view source, std::shared_ptr<const Layout> layout);

/// Takes from a sentence's source what belonged to the tree that it was read with.
void forget_old_tree(Sentence& sentence);

}  // namespace arcmix
