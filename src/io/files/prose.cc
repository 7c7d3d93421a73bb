#include "io/files/prose.h"

#include <vector>

#include "base/unicode.h"
#include "io/files/columns.h"

namespace arcmix {
namespace {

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

}  // namespace

bool ends_with_stop(std::string_view text) { return ends_in(trim(text), U".!?。！？؟।"); }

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
