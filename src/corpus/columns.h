// Splitting lines into columns.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace arcmix {

constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return trim_end(text);
}

/// Calls `visit` with each run of characters between spaces and tabs.
template <class Visit>
void for_each_word(std::string_view line, Visit visit) {
  for (line = trim(line); !line.empty();) {
    const auto length = std::find_if(line.begin(), line.end(), is_space) - line.begin();
    visit(line.substr(0, length));
    line = trim(line.substr(length));
  }
}

/// Calls `visit` with each piece between separators; not at all for the empty text.
template <class Visit>
void for_each_piece(std::string_view text, char separator, Visit visit) {
  if (text.empty()) return;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    visit(std::string_view(text.data(), end));
    text.remove_prefix(end + 1);
  }
  visit(text);
}

/// Calls `visit` with each column, less the spaces around it. Empty columns at the end of the line,
/// which spreadsheets add, do not count.
template <class Visit>
void for_each_column(std::string_view line, bool tab_separated, Visit visit) {
  if (!tab_separated) return for_each_word(line, visit);
  for_each_piece(trim_end(line), '\t', [&](std::string_view column) { visit(trim(column)); });
}

/// The number of columns in a line, and the first of them: all that any format gives a meaning.
class Columns {
 public:
  Columns(std::string_view line, bool tab_separated) {
    for_each_column(line, tab_separated, [this](std::string_view column) {
      if (size_ < kept_.size()) kept_[size_] = column;
      ++size_;
    });
    if (tab_separated) empty_at_end_ = std::ranges::count(line.substr(trim_end(line).size()), '\t');
  }

  /// Up to the last column that is not empty.
  size_t size() const { return size_; }
  /// Whether that is `width`, or becomes so with some of the empty cells after it.
  bool fills(size_t width) const { return size_ <= width && width <= size_ + empty_at_end_; }
  /// Empty for a column that is not there.
  std::string_view operator[](size_t index) const {
    return index < kept_.size() ? kept_[index] : std::string_view{};
  }
  /// Empty for `_` too.
  std::string_view value(size_t index) const {
    const std::string_view column = (*this)[index];
    return column == "_" ? std::string_view{} : column;
  }

 private:
  std::array<std::string_view, 11> kept_;
  size_t size_ = 0;
  size_t empty_at_end_ = 0;
};

inline std::optional<uint32_t> parse_index(std::string_view text) {
  uint32_t value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return value;
}

/// Whether an ID is that of a range (`3-4`) or an empty node (`5.1`), which are not words.
inline bool is_range_or_empty_node(std::string_view id) {
  const size_t mark = id.find_first_of("-.");
  return mark != std::string_view::npos && parse_index(id.substr(0, mark)) &&
         parse_index(id.substr(mark + 1));
}

/// A label up to its first colon: `nmod` for `nmod:poss`.
inline std::string_view without_subtype(std::string_view label) {
  return label.substr(0, label.find(':'));
}

}  // namespace arcmix
