#include "stages/tokeniser/addresses.h"

namespace arcmix {
namespace {

bool is_one_of(const Grapheme& grapheme, std::string_view marks) {
  return grapheme.symbol < 0x80 && marks.find(static_cast<char>(grapheme.symbol)) != marks.npos;
}

/// Letters without case are left out, as their scripts may put no space after an address.
bool is_in_name(const Grapheme& grapheme) {
  return grapheme.is_alphanumeric() && grapheme.shape != 'x';
}

bool has_at(const Graphemes& text, int place, std::string_view symbols) {
  return std::ranges::all_of(
      symbols, [&](char symbol) { return text[place++].symbol == static_cast<uint32_t>(symbol); });
}

/// From `place` over letters, digits and marks, in either direction, within `chunk`. It ends in no
/// mark but one of `last_marks`.
Range widen(const Graphemes& text, Range chunk, int place, std::string_view marks_before,
            std::string_view marks_after, std::string_view last_marks) {
  Range range{place, place};
  const auto fits = [&](int at, std::string_view marks) {
    return is_in_name(text[at]) || is_one_of(text[at], marks);
  };
  while (range.begin > chunk.begin && fits(range.begin - 1, marks_before)) --range.begin;
  while (range.begin < place && !is_in_name(text[range.begin])) ++range.begin;
  int open_brackets = 0;
  for (int at = place + 1; at < chunk.end && fits(at, marks_after); ++at) {
    open_brackets += is_one_of(text[at], "([") ? 1 : is_one_of(text[at], ")]") ? -1 : 0;
    if (open_brackets < 0) break;
    if (is_in_name(text[at]) || is_one_of(text[at], last_marks)) range.end = at + 1;
  }
  return range;
}

}  // namespace

Range find_address(const Graphemes& text, Range chunk) {
  constexpr std::string_view kInUrl = "-._~:/?#@!$&'()*+,;=%[]|";
  for (int place = chunk.begin + 1; place + 1 < chunk.end; ++place) {
    if (text[place].is_alphanumeric() || !is_in_name(text[place - 1])) continue;
    const bool after_www = place - 3 >= chunk.begin && has_at(text, place - 3, "www.") &&
                           is_in_name(text[place + 1]) && !is_in_name(text[place - 4]);
    if (after_www || has_at(text, place, "://")) {
      return widen(text, chunk, place, after_www ? "" : "+", kInUrl, "/=)]_-");
    }
    if (text[place].symbol == '@' && is_in_name(text[place + 1])) {
      return widen(text, chunk, place, "._-+", "._-", "");
    }
  }
  return {chunk.end, chunk.end};
}

}  // namespace arcmix
