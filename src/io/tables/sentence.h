#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "doc/row.h"
#include "io/tables/layout.h"

namespace arcmix {

/// Limits on input, far above real use. They keep memory bounded on a file that is not a treebank.
constexpr size_t kMaxSentenceBytes = size_t{32} << 20;
constexpr size_t kMaxSentenceLines = 250'000;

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
    lines_cut = 0;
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
  uint64_t lines_cut = 0;  // From its end, by `ReadOptions::cuts_long_sentences`.
};

/// That of the last such comment before the sentence's first word; empty if there is none.
inline std::string_view find_comment(const TextSentence& sentence, std::string_view name) {
  for (size_t index = sentence.tokens.empty() ? 0 : sentence.tokens[0].line; index-- > 0;) {
    if (const auto value = comment_value(sentence.line(index), name)) return *value;
  }
  return {};
}

}  // namespace arcmix
