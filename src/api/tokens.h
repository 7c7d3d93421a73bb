// Between the public API's words, which own their text, and the tokens used inside.
#pragma once

#include "arcmix/treebank.h"
#include "corpus/sentence.h"

namespace arcmix {

/// The tokens point into `sentence`. Throws for what no file could hold, such as a tab in a word.
std::vector<Token> to_tokens(const Sentence& sentence);

Word to_word(const Token& token);

}  // namespace arcmix
