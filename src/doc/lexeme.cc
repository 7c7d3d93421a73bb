#include "doc/lexeme.h"

#include <utility>

#include "base/hash.h"
#include "base/unicode.h"

namespace arcmix {
namespace {

constexpr size_t kStemCharacters = 5;

/// Lowers the case and turns every digit into 0. Returns the shape: `Aa-0` for `Mig-29`.
uint32_t fold(std::span<int32_t> characters, const CharacterTable& table) {
  std::array<int32_t, 8> shape{};
  size_t length = 0;
  const int32_t last = characters.empty() ? 0 : characters.back();
  for (int32_t& character : characters) {
    const CharacterTraits traits = table[character];
    const int32_t kind = traits.is_alphanumeric() ? traits.shape : character;
    if (length == 0 || (kind != shape[length - 1] && length < shape.size())) shape[length++] = kind;
    character = kind == '0' ? kind : character + traits.to_lower;
  }
  if (characters.size() > 1 && table[last].shape == 'A')
    characters.back() = table.lower_at_end(last);
  return hash32(std::span(shape).first(length));
}

std::span<int32_t> characters_of(std::string_view text) {
  thread_local std::vector<int32_t> buffer(1024);
  return to_characters(text, buffer);
}

}  // namespace

Lexeme::Lexeme(std::string_view typed, std::string_view normal_form, const Alphabet& of_model)
    : text(typed), normal(normal_form), spelling(normal_form), alphabet(&of_model) {
  using enum Attribute;
  const std::span<int32_t> form = characters_of(normal);
  const auto prefix = [&](size_t length) { return form.first(std::min(length, form.size())); };
  const CharacterTable& table = of_model.characters();
  is_punctuation = !form.empty() &&
                   std::ranges::all_of(form, [&](int32_t c) { return table[c].is_punctuation; });
  hashes[index_of(kCased)] = hash32(form);
  hashes[index_of(kShape)] = fold(form, table);
  hashes[index_of(kForm)] = hash32(form);
  hashes[index_of(kStem)] = hash32(prefix(kStemCharacters));
  for (size_t at = index_of(kPrefix1), length = 1; at <= index_of(kPrefix4); ++at, ++length) {
    hashes[at] = hash32(prefix(length));
  }
  for (size_t at = index_of(kSuffix1), length = 1; at <= index_of(kSuffix5); ++at, ++length) {
    hashes[at] = hash32(form.last(std::min(length, form.size())));
  }
}

std::string_view Lexeme::given_lemma(std::string_view upos) const {
  std::string_view for_any;
  std::string_view for_tag;
  for (std::string_view rest = given_lemmas; !rest.empty();) {
    const auto take = [&] {
      const size_t tab = rest.find('\t');
      return std::exchange(rest, rest.substr(tab + 1)).substr(0, tab);
    };
    const std::string_view tag = take();
    const std::string_view lemma = take();
    if (tag.empty() || tag == upos) (tag.empty() ? for_any : for_tag) = lemma;
  }
  return for_tag.empty() ? for_any : for_tag;
}

void Lexeme::set_vector(uint16_t cluster, uint16_t guesses) {
  using enum Attribute;
  // A key takes its values as they are, so small numbers have to be spread out.
  const auto set = [&](Attribute attribute, size_t number) {
    hashes[index_of(attribute)] = static_cast<uint32_t>(hash_number(number, 0));
  };
  set(kCluster1, cluster / kBranches);
  set(kCluster2, cluster);
  set(kGuessed, guesses / kGuessedTags);
  set(kGuess1, guesses / kGuessedTags % kGuessedTags);
  set(kGuess2, guesses % kGuessedTags);
}

std::span<const int32_t> folded(std::string_view form, const CharacterTable& table) {
  const std::span<int32_t> characters = characters_of(form);
  fold(characters, table);
  return characters;
}

uint32_t cased_hash(std::string_view form) { return hash32(characters_of(form)); }

}  // namespace arcmix
