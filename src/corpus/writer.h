#pragma once

#include <span>
#include <string>

#include "corpus/sentence.h"

namespace arcmix {

/// The fields to take from the tokens when a sentence is written back.
struct Rewrite {
  bool tags = false;
  bool tree = false;
  bool lemmas = false;
};

/// Appends `sentence` in the format that it came in, with tabs and line feeds. Comments, ranges and
/// every column that `rewrite` does not name stay as they were.
void write_back(const TextSentence& sentence, Rewrite rewrite, std::string& out);

/// Appends the tokens alone as a sentence in `format`.
void write_tokens(std::span<const Token> tokens, Format format, std::string& out);

}  // namespace arcmix
