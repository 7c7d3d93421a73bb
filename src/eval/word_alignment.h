#pragma once

#include <compare>
#include <string>
#include <vector>

#include "io/tables/reader.h"

namespace arcmix {

/// Bytes of a passage's text.
struct TextSpan {
  auto operator<=>(const TextSpan&) const = default;

  size_t start;
  size_t end;
};

struct PlacedWord {
  static constexpr size_t kOnRoot = SIZE_MAX;

  const Row* token;
  TextSpan span;  // Of its token, which the words of a multiword token share.
  bool in_multiword;
  size_t sentence;
  size_t head;  // Among the passage's words, or kOnRoot. A word with none has itself.
};

/// A run of sentences, laid out over the text of their tokens with all spaces left out. Any two
/// ways of splitting one text have the same `text`.
class Passage {
 public:
  void clear();
  /// Adds the next sentence, if there is one.
  bool extend(TextReader& reader);

  const TextSentence& sentence(size_t index) const { return sentences_[index]; }
  const TextSentence& last_sentence() const { return sentences_[sentence_spans.size() - 1]; }

  std::string text;
  std::vector<TextSpan> sentence_spans;
  std::vector<TextSpan> token_spans;
  std::vector<PlacedWord> words;

 private:
  TextSpan add_token(std::string_view form, bool is_multiword);

  std::vector<TextSentence> sentences_;  // Any past the last are kept for their memory.
};

/// `form` without any of Unicode's spaces and invisible characters, which a tokeniser may drop. It
/// may be empty.
std::string without_spaces(std::string_view form);

/// Pairs the words of two passages, as the CoNLL 2018 shared task defines it. Words pair if they
/// are the same span of text; around multiword tokens, by the longest common subsequence of
/// their forms in lower case.
class WordAlignment {
 public:
  static constexpr size_t kUnpaired = SIZE_MAX - 1;

  /// They must have the same text, or else the same words, which then pair in order.
  WordAlignment(const Passage& gold, const Passage& system);

  size_t system_word(size_t gold_word) const { return of_gold_[gold_word]; }
  /// The root stays the root.
  size_t gold_word(size_t system_word) const {
    return system_word == PlacedWord::kOnRoot ? system_word : of_system_[system_word];
  }

 private:
  /// The next word on each side.
  struct Cursor {
    size_t gold = 0;
    size_t system = 0;
  };

  Cursor pair_around_multiword(Cursor from);
  void pair_by_form(Cursor from, Cursor to);
  void pair(size_t gold_word, size_t system_word);

  const Passage& gold_;
  const Passage& system_;
  std::vector<size_t> of_gold_;
  std::vector<size_t> of_system_;
};

}  // namespace arcmix
