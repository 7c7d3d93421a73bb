#include "eval/word_alignment.h"

#include "base/error.h"
#include "base/unicode.h"

namespace arcmix {
namespace {

/// Real multiword tokens have a handful of words, and pairing them takes quadratic time.
constexpr size_t kMostWordsAroundMultiword = 2000;

std::vector<std::vector<int32_t>> lower_forms(std::span<const PlacedWord> words) {
  std::vector<std::vector<int32_t>> forms;
  std::vector<int32_t> buffer;
  for (const PlacedWord& word : words) {
    const std::string form =
        word.in_multiword ? std::string(word.token->form) : without_spaces(word.token->form);
    std::vector<int32_t>& lower = forms.emplace_back();
    for (const int32_t character : to_characters(form, buffer))
      lower.push_back(to_lower(character));
  }
  return forms;
}

}  // namespace

WordAlignment::WordAlignment(const Passage& gold, const Passage& system)
    : gold_(gold),
      system_(system),
      of_gold_(gold.words.size(), kUnpaired),
      of_system_(system.words.size(), kUnpaired) {
  if (gold.text != system.text) {
    for (size_t word = 0; word < of_gold_.size(); ++word) pair(word, word);
    return;
  }
  for (Cursor at; at.gold < gold.words.size() && at.system < system.words.size();) {
    const PlacedWord& wanted = gold.words[at.gold];
    const PlacedWord& given = system.words[at.system];
    if (wanted.in_multiword || given.in_multiword) {
      at = pair_around_multiword(at);
    } else if (wanted.span == given.span) {
      pair(at.gold++, at.system++);
    } else {
      const bool is_blank = given.span.start == given.span.end;
      ++(wanted.span.start < given.span.start + (is_blank ? 0 : 1) ? at.gold : at.system);
    }
  }
}

/// Takes the shortest span that no multiword token of either side sticks out of.
WordAlignment::Cursor WordAlignment::pair_around_multiword(Cursor from) {
  const PlacedWord& wanted = gold_.words[from.gold];
  const PlacedWord& given = system_.words[from.system];
  const TextSpan opening = (wanted.in_multiword ? wanted : given).span;
  if (!wanted.in_multiword && wanted.span.start < opening.start) ++from.gold;
  if (!given.in_multiword && given.span.start < opening.start) ++from.system;

  size_t end = opening.end;
  const auto is_inside = [&](const Passage& side, size_t index) {
    if (index == side.words.size()) return false;
    const PlacedWord& word = side.words[index];
    return word.in_multiword ? word.span.start < end : word.span.end <= end;
  };
  const auto start_of = [](const Passage& side, size_t index) {
    return index == side.words.size() ? SIZE_MAX : side.words[index].span.start;
  };
  Cursor to = from;
  while (is_inside(gold_, to.gold) || is_inside(system_, to.system)) {
    const bool gold_first = start_of(gold_, to.gold) <= start_of(system_, to.system);
    const PlacedWord& word = gold_first ? gold_.words[to.gold++] : system_.words[to.system++];
    if (word.in_multiword) end = std::max(end, word.span.end);
  }
  pair_by_form(from, to);
  return to;
}

void WordAlignment::pair_by_form(Cursor from, Cursor to) {
  const size_t rows = to.gold - from.gold;
  const size_t columns = to.system - from.system;
  if (rows == 0 || columns == 0) return;
  if (std::max(rows, columns) > kMostWordsAroundMultiword) {
    const PlacedWord& first = system_.words[from.system];
    fail("{}: multiword tokens here span more than the limit of {} words",
         system_.sentence(first.sentence).place(first.token->line), kMostWordsAroundMultiword);
  }
  const auto wanted = lower_forms(std::span(gold_.words).subspan(from.gold, rows));
  const auto given = lower_forms(std::span(system_.words).subspan(from.system, columns));

  // The most pairs that the words from each place on can make.
  std::vector<uint16_t> table((rows + 1) * (columns + 1));
  const auto most = [&](size_t row, size_t column) -> uint16_t& {
    return table[row * (columns + 1) + column];
  };
  for (size_t row = rows; row-- > 0;) {
    for (size_t column = columns; column-- > 0;) {
      most(row, column) = wanted[row] == given[column]
                              ? most(row + 1, column + 1) + 1
                              : std::max(most(row + 1, column), most(row, column + 1));
    }
  }
  for (size_t row = 0, column = 0; row < rows && column < columns;) {
    if (wanted[row] == given[column]) {
      pair(from.gold + row++, from.system + column++);
    } else {
      ++(most(row + 1, column) == most(row, column) ? row : column);
    }
  }
}

void WordAlignment::pair(size_t gold_word, size_t system_word) {
  of_gold_[gold_word] = system_word;
  of_system_[system_word] = gold_word;
}

}  // namespace arcmix
