#include "stages/lemmatiser/edit.h"

#include "base/characters.h"
#include "base/record.h"
#include "base/unicode.h"
#include "corpus/columns.h"

namespace arcmix {
namespace {

struct SharedLetters {
  size_t in_form = 0;
  size_t in_lemma = 0;
  size_t length = 0;
};

/// The longest run of letters that both have; of equals, the first.
SharedLetters longest_shared(Letters form, Letters lemma) {
  SharedLetters best;
  for (size_t i = 0; i + best.length < form.size(); ++i) {
    for (size_t j = 0; j + best.length < lemma.size(); ++j) {
      const size_t length =
          std::ranges::mismatch(form.subspan(i), lemma.subspan(j)).in1 - form.begin() - i;
      if (length > best.length) best = {i, j, length};
    }
  }
  return best;
}

std::vector<int32_t> to_vector(Letters letters) { return {letters.begin(), letters.end()}; }

}  // namespace

std::span<int32_t> letters_of(std::string_view text, Arena& arena) {
  thread_local std::vector<int32_t> buffer;
  const std::span<int32_t> characters = to_characters(text, buffer);
  const std::span<int32_t> letters = arena.allocate<int32_t>(characters.size());
  std::ranges::copy(characters, letters.begin());
  return letters;
}

Spelling::Spelling(std::string_view form, Arena& arena) {
  thread_local std::vector<int32_t> buffer;
  const Letters given = to_characters(form, buffer);
  const size_t length = given.size();
  if (length == 0 || length > kLongest) return;
  letters_ = arena.allocate<int32_t>(kCasings.size() * length);
  for (size_t i = 0; i < length; ++i) {
    const int32_t letter = plain_apostrophe(given[i]);
    letters_[length + i] = letter;
    letters_[i] = letters_[2 * length + i] =
        letter >= 'a' && letter <= 'z' ? letter : to_lower(letter);
  }
  letters_[2 * length] = to_upper(letters_[0]);
}

bool Spelling::repeats(Casing casing) const {
  return std::ranges::any_of(kCasings, [&](Casing other) {
    return other < casing && std::ranges::equal(in(other), in(casing));
  });
}

Edit Edit::parse(std::string_view text) {
  Record::require(is_utf8(text) && std::ranges::count(text, '\t') == 3 &&
                      text.find_first_of(std::string_view("\0\r\n", 3)) == text.npos,
                  "edits");
  Edit edit;
  const std::array parts{&edit.cut_front, &edit.add_front, &edit.cut_back, &edit.add_back};
  size_t part = 0;
  for (; !text.empty(); text.remove_prefix(decode(text).bytes)) {
    if (text[0] == '\t') {
      ++part;
    } else {
      parts[part]->push_back(decode(text).character);
    }
  }
  return edit;
}

std::string Edit::text() const {
  return to_utf8(cut_front) + '\t' + to_utf8(add_front) + '\t' + to_utf8(cut_back) + '\t' +
         to_utf8(add_back);
}

bool Edit::fits(const Spelling& form) const {
  const size_t cut = cut_front.size() + cut_back.size();
  return cut <= form.size() && cut < form.size() + add_front.size() + add_back.size() &&
         std::ranges::equal(form.lower().first(cut_front.size()), cut_front) &&
         std::ranges::equal(form.lower().last(cut_back.size()), cut_back);
}

Letters Edit::apply(Letters form, Arena& arena) const {
  const Letters kept = form.first(form.size() - cut_back.size()).subspan(cut_front.size());
  const std::span<int32_t> lemma =
      arena.allocate<int32_t>(add_front.size() + kept.size() + add_back.size());
  std::ranges::copy(add_back,
                    std::ranges::copy(kept, std::ranges::copy(add_front, lemma.begin()).out).out);
  return lemma;
}

CasedEdit edit_between(const Spelling& form, Letters lemma) {
  Casing best_casing = Casing::kLower;
  SharedLetters best;
  for (const Casing casing : kCasings) {
    const SharedLetters shared = longest_shared(form.in(casing), lemma);
    if (shared.length <= best.length) continue;
    best = shared;
    best_casing = casing;
  }
  return {best_casing,
          {to_vector(form.lower().first(best.in_form)), to_vector(lemma.first(best.in_lemma)),
           to_vector(form.lower().subspan(best.in_form + best.length)),
           to_vector(lemma.subspan(best.in_lemma + best.length))}};
}

}  // namespace arcmix
