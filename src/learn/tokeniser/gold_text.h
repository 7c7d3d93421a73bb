#pragma once

#include "io/tables/spacing.h"
#include "stages/tokeniser/graphemes.h"

namespace arcmix {

/// A treebank's sentence as text, among its neighbours in the paragraph, and how it should be
/// split.
class GoldText {
 public:
  /// It has no tokens if the treebank does not show the sentence's spacing.
  GoldText(std::string_view spacing, std::span<const Token> words, Arena& arena);

  const Graphemes& text() const { return text_; }
  std::span<const Range> tokens() const { return tokens_; }
  /// The tokens of the sentence itself.
  Range own() const { return own_; }
  /// Its graphemes, and the first after it if no space comes between.
  Range own_graphemes() const;

  bool token_ends_before(int place) const { return token_ends_[place]; }
  /// Of one of its own tokens.
  std::span<const Token> words_of(int token) const { return words_[token]; }

 private:
  GoldText(const Excerpt& excerpt, std::span<const Token> words, Arena& arena);

  Graphemes text_;
  std::span<Range> tokens_;
  std::span<std::span<const Token>> words_;
  std::span<bool> token_ends_;
  Range own_{};
};

/// Where the words of a multiword token lie in it, as far as they are spelt as it is.
struct WordPlaces {
  WordPlaces(const Graphemes& text, Range token, std::span<const Token> words, Arena& arena);

  std::span<int> cuts;
  bool is_contraction = false;  // The words together are not the token.
};

}  // namespace arcmix
