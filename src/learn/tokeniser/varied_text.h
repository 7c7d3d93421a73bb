#pragma once

#include "base/random.h"
#include "doc/doc.h"
#include "io/tables/spacing.h"
#include "stages/lexicon.h"

namespace arcmix {

struct GoldToken {
  std::string_view form;
  Gap gap = Gap::kSpace;
  std::span<const Token> words{};
  bool ends_sentence = false;  // Though it is not the last of the sentence's own.
  bool ends_line = false;
};

/// A training sentence's tokens, between a few of its neighbours'.
class GoldTokens {
 public:
  /// There are none if the treebank does not show the sentence's spacing.
  GoldTokens(std::string_view spacing, std::span<const Token> words, Arena& arena);

  /// Leaves out the neighbours in other paragraphs.
  GoldTokens& within_paragraph();

  /// Makes some sentences look as other people would have written them, which a treebank shows
  /// too seldom: with headings, lists, speech, emphasis, missing spaces, other capitals, and
  /// abbreviations that it lacks.
  GoldTokens& vary(Random random, Lexicon::View lexicon, const Alphabet& alphabet, Arena& arena);

  std::span<const GoldToken> all() const { return room_.first(size_); }
  /// The sentence's own are from here up to `end`.
  size_t first() const { return first_; }
  size_t end() const { return end_; }

 private:
  class Variation;

  std::span<GoldToken> room_;
  size_t size_ = 0;
  size_t first_ = 0;
  size_t end_ = 0;
};

}  // namespace arcmix
