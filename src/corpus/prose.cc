#include "corpus/prose.h"

#include <vector>

#include "base/unicode.h"
#include "corpus/columns.h"

namespace arcmix {
namespace {

using Pieces = std::vector<std::string_view>;

Pieces pieces_of(std::string_view line) {
  Pieces pieces;
  for_each_word(line, [&](std::string_view word) { pieces.push_back(word); });
  return pieces;
}

/// Whether it has a letter or digit, then one of `marks`, and then at most closing quotes.
bool ends_in(std::string_view word, std::u32string_view marks) {
  std::vector<int32_t> buffer;
  std::span<const int32_t> characters = to_characters(word, buffer);
  const auto last_is = [&](std::u32string_view set) {
    return !characters.empty() && set.find(static_cast<char32_t>(characters.back())) != set.npos;
  };
  while (last_is(U"\"')”’»」")) characters = characters.first(characters.size() - 1);
  if (characters.size() < 2 || !last_is(marks)) return false;
  const int32_t shape = shape_of(characters[characters.size() - 2]);
  return shape == 'A' || shape == 'a' || shape == 'x' || shape == '0';
}

bool ends_with_stop(std::string_view text) { return ends_in(trim(text), U".!?。！？؟।"); }

/// Tags are in capitals, or short, or have digits or marks in them.
bool is_word_and_no_tag(std::string_view word) {
  std::vector<int32_t> buffer;
  const std::span<int32_t> characters = to_characters(word, buffer);
  const auto is_small = [](int32_t c) { return shape_of(c) == 'a' || shape_of(c) == 'x'; };
  return characters.size() > 1 && std::ranges::all_of(characters.subspan(1), is_small) &&
         (characters.size() > 3 || !is_ascii(word));
}

/// Whether a line cannot be a row of Malt-TAB or CoNLL. Two words could be a word and its tag, so
/// only `few_lines` of them are held to be text.
bool is_line_of_text(std::string_view line, bool few_lines) {
  if (const size_t tab = trim(line).find('\t'); tab != line.npos) {
    const std::string_view last = trim(line).substr(trim(line).rfind('\t') + 1);
    const bool has_sentence = is_whole_sentence(trim(line).substr(0, tab)) ||
                              (last.find(' ') != last.npos && ends_with_stop(last));
    return has_sentence &&
           std::ranges::none_of(pieces_of(line), [](auto word) { return !!parse_index(word); });
  }
  const Pieces words = pieces_of(line);
  if (words.size() < 2) return !is_ascii(line) && ends_in(trim(line), U"。！？");
  if (words.size() == 2) {
    const bool final_mark = is_punctuation(words[1]) && !is_punctuation(words[0]);
    return ends_with_stop(words[1]) || (few_lines && (is_word_and_no_tag(words[1]) || final_mark));
  }
  const auto is_cell = [](std::string_view word) { return word == "_" || parse_index(word); };
  if (words.size() <= 4) return !is_cell(words[2]) && !is_cell(words[0]);
  return !is_cell(words[0]) && !is_range_or_empty_node(words[0]) &&
         2 * std::ranges::count_if(words, is_cell) < std::ssize(words) - 3;
}

}  // namespace

bool is_prose(std::span<const std::string_view> lines) {
  const auto count = [&](auto test) { return std::ranges::count_if(lines, test); };
  const auto of_text = [&](std::string_view line) {
    return is_line_of_text(line, lines.size() <= 2);
  };
  const auto is_short_sentence = [](std::string_view line) {
    return line.find('\t') == line.npos && ends_with_stop(line) && !parse_index(pieces_of(line)[0]);
  };
  return 2 * count(of_text) > std::ssize(lines) ||
         (lines.size() > 1 && count(is_short_sentence) == std::ssize(lines));
}

bool is_whole_sentence(std::string_view form) {
  constexpr ptrdiff_t kMostSpacesInWord = 7;
  const ptrdiff_t spaces = std::ranges::count(form, ' ');
  if (spaces < 2) return false;
  const std::string_view last = form.substr(form.rfind(' ') + 1);
  return spaces > kMostSpacesInWord || (last.size() > 2 && has_stuck_punctuation(last, false));
}

bool has_stuck_punctuation(std::string_view word, bool last) {
  if (ends_in(word, U",;!?，。！？")) return true;
  const bool may_be_short =
      word.size() < 4 || (word[0] >= 'A' && word[0] <= 'Z') || std::ranges::count(word, '.') > 1;
  return (last || !may_be_short) && ends_in(word, U".");
}

}  // namespace arcmix
