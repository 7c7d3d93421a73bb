#pragma once

#include "learn/tokeniser/varied_text.h"
#include "stages/tokeniser/graphemes.h"

namespace arcmix {

/// A treebank's sentence as text, among its neighbours, and how it should be split.
class GoldText {
 public:
  GoldText(const GoldTokens& gold, const Alphabet& alphabet, Arena& arena);
  /// As the treebank has it. It has no tokens if the treebank does not show the sentence's spacing.
  GoldText(std::string_view spacing, std::span<const Token> words, Arena& arena)
      : GoldText(GoldTokens(spacing, words, arena).within_paragraph(), *words[0].lexeme->alphabet,
                 arena) {}

  const Graphemes& text() const { return text_; }
  std::span<const Range> tokens() const { return tokens_; }
  /// The tokens to learn from, which start a sentence and end one.
  Range own() const { return own_; }
  /// Their graphemes, and the first after them if no space comes between.
  Range own_graphemes() const;

  bool token_ends_before(int place) const { return token_ends_[place]; }
  bool ends_sentence(int token) const {
    return token + 1 == own_.end || sources_[token]->ends_sentence;
  }
  /// Of one of its own tokens. One that was made up has none.
  std::span<const Token> words_of(int token) const { return sources_[token]->words; }

 private:
  Graphemes text_;
  std::span<Range> tokens_;
  std::span<const GoldToken*> sources_;
  std::span<bool> token_ends_;
  Range own_{};
};

/// In lower case, with tabs between them.
std::string expansion_of(std::span<const Token> words);

/// Where the words of a multiword token lie in it, as far as they are spelt as it is.
struct WordPlaces {
  WordPlaces(const Graphemes& text, Range token, std::span<const Token> words, Arena& arena);

  std::span<int> cuts;
  bool is_contraction = false;  // The words together are not the token.
  bool ends_in_word = true;     // The last piece is spelt as the last word is.
  /// Unless it is empty, the words come of the pieces if this ending of one becomes `respelling`.
  Range ending{};
  std::string respelling;

 private:
  void find_ending(const Graphemes& text, Range token, Range rest, std::span<const Token> words,
                   Arena& arena);
};

}  // namespace arcmix
