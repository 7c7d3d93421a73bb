// Between the public API's words, which own their text, and the tokens used inside.
#pragma once

#include <functional>

#include "arcmix/treebank.h"
#include "io/tables/sentence.h"

namespace arcmix {

/// The tokens point into `sentence`. Throws for what no file could hold, such as a tab in a word.
std::vector<Row> to_tokens(const Sentence& sentence);

/// With its source, and the offsets and probabilities that its MISC gives.
Sentence to_sentence(const TextSentence& text);

/// A sentence's source, not yet split into words.
TextSentence to_lines(std::string_view source, std::shared_ptr<const Layout> layout);

/// Takes from a sentence's source what belonged to the tree that it was read with.
void forget_old_tree(Sentence& sentence);

}  // namespace arcmix
