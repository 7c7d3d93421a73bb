#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/layout.h"

namespace arcmix {

constexpr int32_t kNoHead = -1;

/// Limits on input, far above real use. They keep memory bounded on a file that is not a treebank.
constexpr size_t kMaxLineBytes = size_t{8} << 20;
constexpr size_t kMaxSentenceBytes = size_t{32} << 20;
constexpr size_t kMaxSentenceLines = 250'000;
constexpr size_t kMaxWordBytes = 4096;  // Of a form, and of a lemma.

/// What a model's stages tell its later ones about a word, beyond the columns. All are 0 for
/// nothing.
struct Hints {
  static constexpr size_t kBranches = 32;
  static constexpr size_t kGuessedTags = 64;

  /// Of its vector, as digits in base kBranches: 1 more than the broad cluster, and the narrow one.
  uint16_t cluster = 0;
  /// From its vector, as digits in base kGuessedTags: how sure the guess is, from 1 to 3, the
  /// likeliest tag and the next.
  uint16_t guesses = 0;
  /// 1 more than the index of the tagger's best analysis with another coarse tag.
  uint16_t runner_up = 0;
  /// How far that was behind, as a Weight of at most UINT16_MAX.
  uint16_t lead = 0;
  /// The value of the attribute `rival`.
  uint32_t rival = 0;
  /// The coarse tag that the word's lemma goes with, as a hash; 0 if that is not known.
  uint32_t lemma_tag = 0;
  bool lemma_is_predicted = false;
};

/// A word. Fields that the input lacks or gives as `_` are empty; the form never is.
struct Row {
  std::string_view form, lemma, upos, xpos, feats, label;
  int32_t head = kNoHead;  // 0 is the root and 1 the first word.
  uint32_t line = 0;       // Its index among the sentence's lines.
  Hints hints{};
};

/// A sentence with all the text that it came from. Tokens point into `text`, so it is not copied.
struct TextSentence {
  TextSentence() = default;
  TextSentence(TextSentence&&) = default;
  TextSentence& operator=(TextSentence&&) = default;

  std::string_view all_text() const { return {text.data(), text.size()}; }
  size_t line_count() const { return line_ends.size(); }
  std::string_view line(size_t index) const {
    const size_t start = index == 0 ? 0 : line_ends[index - 1] + 1;
    return {text.data() + start, line_ends[index] - start};
  }
  void add_line(std::string_view line) {
    text.insert(text.end(), line.begin(), line.end());
    line_ends.push_back(static_cast<uint32_t>(text.size()));
    text.push_back('\n');
  }
  void clear() {
    text.clear();
    line_ends.clear();
    tokens.clear();
    is_invalid = false;
  }

  /// `file:line` of one of its lines.
  std::string place(size_t line_index = 0) const {
    return file + ":" + std::to_string(first_line + (from_one_line ? 0 : line_index));
  }

  std::vector<char> text;  // Its lines, comments and ranges too, each ending in a line feed.
  std::vector<uint32_t> line_ends;
  std::vector<Row> tokens;  // Empty for comments at the end of a file, and if it is invalid.
  std::shared_ptr<const Layout> layout;
  Format format = Format::kConllU;  // That of the layout.
  bool is_invalid = false;          // Only `ReadOptions::keep_bad_sentences` lets one through.
  bool from_one_line = false;       // Made from a line of the `tokens` format.
  std::string file;
  uint64_t first_line = 0;
};

}  // namespace arcmix
