#include "corpus/text_or_table.h"

#include "base/unicode.h"
#include "corpus/columns.h"
#include "corpus/input_files.h"
#include "corpus/layout.h"
#include "corpus/prose.h"

namespace arcmix {
namespace {

size_t words_in_line(std::string_view line) {
  size_t words = 0;
  for_each_word(line, [&](std::string_view /*word*/) { ++words; });
  return words;
}

bool has_cells(std::string_view line) {
  const bool has_tabs =
      line.find('\t') != line.npos && !is_whole_sentence(line.substr(line.rfind('\t')));
  return has_tabs || line.find(" _ _") != line.npos;
}

/// Three cells or more, with an ID or a head among them.
bool is_numbered_row(std::string_view line) {
  bool has_number = false;
  for_each_word(line, [&](std::string_view word) { has_number = has_number || parse_index(word); });
  return has_number && (std::ranges::count(line, '\t') >= 2 || line.find(" _ _") != line.npos);
}

/// The lines of a block, less any that may be comments. Nothing if they could well be either.
std::optional<Content> content_of_block(std::span<const std::string_view> lines) {
  constexpr size_t kLongWordBytes = 45;
  if (lines.empty()) return std::nullopt;
  if (is_prose(lines)) return Content::kText;
  const auto mostly = [&](auto test) {
    return 2 * std::ranges::count_if(lines, test) > std::ssize(lines);
  };
  if (mostly(has_cells)) return mostly(is_numbered_row) ? Content::kTable : Content::kLikelyTable;
  const bool bare_words = mostly([](std::string_view line) { return words_in_line(line) == 1; });
  const auto is_unspaced_clause = [](std::string_view line) {
    return line.size() > kLongWordBytes || (!is_ascii(line) && has_stuck_punctuation(line, false));
  };
  if (bare_words && mostly(is_unspaced_clause)) return Content::kText;
  if (lines.size() <= (bare_words ? 1 : 2)) return std::nullopt;
  const auto as_wide = [&](std::string_view line) {
    return words_in_line(line) == words_in_line(lines[0]);
  };
  return bare_words || std::ranges::all_of(lines, as_wide) ? Content::kLikelyTable : Content::kText;
}

}  // namespace

Content content_of(LineReader& input) {
  constexpr size_t kEnoughBytes = size_t{1} << 16;
  if (is_named_as_table(input.name())) return Content::kTable;
  std::vector<std::string> block;
  Content so_far = Content::kText;
  for (size_t start = 0, end = 0;; start = end + 1) {
    const auto at_hand = [&] { return input.unread().substr(0, kEnoughBytes); };
    while ((end = at_hand().find_first_of("\r\n", start)) == std::string_view::npos &&
           at_hand().size() < kEnoughBytes && input.fill()) {
    }
    const std::string_view text = at_hand();
    const bool is_last = end == std::string_view::npos;
    if (end == start && start > 0 && text.substr(start - 1, 2) == "\r\n") continue;
    const std::string_view line = trim(without_byte_order_mark(text.substr(start, end - start)));
    if (line.starts_with("# sent_id =") || declared_columns(line)) return Content::kTable;
    if (!line.empty() && !line.starts_with('#')) block.emplace_back(line);
    if (!line.empty() && !is_last) continue;
    const std::optional<Content> content =
        content_of_block(std::vector<std::string_view>(block.begin(), block.end()));
    so_far = content.value_or(so_far);
    if (is_last || (content && content != Content::kLikelyTable)) return so_far;
    block.clear();
  }
}

}  // namespace arcmix
