#include "corpus/text_or_table.h"

#include "base/unicode.h"
#include "corpus/columns.h"
#include "corpus/input_files.h"
#include "corpus/layout.h"
#include "corpus/prose.h"

namespace arcmix {
namespace {

enum class Looks : uint8_t { kLikeText, kLikeTable, kLikeFewWords, kLikeEither };

size_t words_in_line(std::string_view line) {
  size_t words = 0;
  for_each_word(line, [&](std::string_view /*word*/) { ++words; });
  return words;
}

/// The lines of a block, less any that may be comments.
Looks looks_of(std::span<const std::string_view> lines) {
  constexpr size_t kLongWordBytes = 45;
  if (lines.empty()) return Looks::kLikeEither;
  if (is_prose(lines)) return Looks::kLikeText;
  const auto mostly = [&](auto test) {
    return 2 * std::ranges::count_if(lines, test) > std::ssize(lines);
  };
  const auto is_row = [](std::string_view line) {
    const bool has_cells =
        line.find('\t') != line.npos && !is_whole_sentence(line.substr(line.rfind('\t')));
    return has_cells || line.find(" _ _") != line.npos;
  };
  if (mostly(is_row)) return Looks::kLikeTable;
  const bool bare_words = mostly([](std::string_view line) { return words_in_line(line) == 1; });
  if (bare_words && mostly([](std::string_view line) { return line.size() > kLongWordBytes; })) {
    return Looks::kLikeText;  // In a script without spaces.
  }
  if (lines.size() <= 2)
    return bare_words && lines.size() == 2 ? Looks::kLikeFewWords : Looks::kLikeEither;
  const auto as_wide = [&](std::string_view line) {
    return words_in_line(line) == words_in_line(lines[0]);
  };
  return bare_words || std::ranges::all_of(lines, as_wide) ? Looks::kLikeTable : Looks::kLikeText;
}

}  // namespace

bool is_raw_text(LineReader& input) {
  constexpr size_t kEnoughBytes = size_t{1} << 16;
  if (is_named_as_table(input.name())) return false;
  std::vector<std::string> block;
  bool has_few_words = false;
  bool has_sentence_ids = false;
  for (size_t start = 0, end = 0;; start = end + 1) {
    const auto at_hand = [&] { return input.unread().substr(0, kEnoughBytes); };
    while ((end = at_hand().find_first_of("\r\n", start)) == std::string_view::npos &&
           at_hand().size() < kEnoughBytes && input.fill()) {
    }
    const std::string_view text = at_hand();
    const bool is_last = end == std::string_view::npos;
    if (end == start && start > 0 && text.substr(start - 1, 2) == "\r\n") continue;
    const std::string_view line = trim(without_byte_order_mark(text.substr(start, end - start)));
    has_sentence_ids =
        has_sentence_ids || line.starts_with("# sent_id =") || declared_columns(line);
    if (!line.empty() && !line.starts_with('#')) block.emplace_back(line);
    if (!line.empty() && !is_last) continue;
    const Looks looks = has_sentence_ids
                            ? Looks::kLikeTable
                            : looks_of(std::vector<std::string_view>(block.begin(), block.end()));
    if (looks == Looks::kLikeText || looks == Looks::kLikeTable) return looks == Looks::kLikeText;
    has_few_words = has_few_words || looks == Looks::kLikeFewWords;
    if (is_last) return !has_few_words;
    block.clear();
  }
}

}  // namespace arcmix
