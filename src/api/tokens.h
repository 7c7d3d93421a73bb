// Between the public API's words, which own their text, and the tokens used inside.
#pragma once

#include <functional>

#include "arcmix/treebank.h"
#include "io/tables/spacing.h"

namespace arcmix {

/// The tokens point into `sentence`. Throws for what no file could hold, such as a tab in a word.
std::vector<Row> to_tokens(const Sentence& sentence);

Word to_word(const Row& token);

/// With its source, and the offsets and probabilities that its MISC gives.
Sentence to_sentence(const TextSentence& text);

/// A sentence's source, not yet split into words.
TextSentence to_lines(std::string_view source, std::shared_ptr<const Layout> layout);

/// Takes from a sentence's source what belonged to the tree that it was read with.
void forget_old_tree(Sentence& sentence);

/// Gives each word the offsets that `locate` finds for its token. It is asked in order.
using LocateToken = std::function<std::optional<CharacterRange>(const SurfaceToken& token)>;
void set_offsets(const TextSentence& text, const LocateToken& locate, Sentence& sentence);

}  // namespace arcmix
