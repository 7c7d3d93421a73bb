// Splitting lines into columns.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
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

/// Whether `word` is one of those in `list`.
inline bool has_word(std::string_view list, std::string_view word) {
  bool found = false;
  for_each_word(list, [&](std::string_view listed) { found = found || listed == word; });
  return found;
}

struct LineWidth {
  /// Whether the line has `width` columns, perhaps with some of the empty cells at its end.
  bool fills(size_t width) const { return columns <= width && width <= columns + empty_at_end; }

  size_t columns = 0;  // Up to the last that is not empty.
  size_t empty_at_end = 0;
};

/// Calls `visit` with the index and the text of each column.
template <class Visit>
LineWidth split_columns(std::string_view line, bool tab_separated, Visit visit) {
  LineWidth width;
  for_each_column(line, tab_separated,
                  [&](std::string_view cell) { visit(width.columns++, cell); });
  if (tab_separated) {
    width.empty_at_end = std::ranges::count(line.substr(trim_end(line).size()), '\t');
  }
  return width;
}

/// Empty for `_`.
constexpr std::string_view cell_value(std::string_view cell) {
  return cell == "_" ? std::string_view{} : cell;
}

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

/// Whether a label is `root`, or `ROOT` as in the older treebanks.
inline bool is_root_label(std::string_view label) { return label == "root" || label == "ROOT"; }

/// Text from a file as a message shows it: in quotes, and short whatever the file holds.
inline std::string quote(std::string_view text, size_t most_bytes = 40) {
  size_t length = std::min(text.size(), most_bytes);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  return std::string("'")
      .append(text.substr(0, length))
      .append(length < text.size() ? "...'" : "'");
}

}  // namespace arcmix
