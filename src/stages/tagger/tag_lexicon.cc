#include "stages/tagger/tag_lexicon.h"

#include "base/hash.h"
#include "base/random.h"
#include "stages/feature_list.h"

namespace arcmix {
namespace {

/// A hash of the set of values under `key`; 0 for none.
uint32_t tags_under(uint64_t key, const Lexicon::View& lexicon) {
  uint32_t sum = 0;
  lexicon.for_each(key, [&](uint16_t tag) { sum += static_cast<uint32_t>(combine(0, tag)); });
  return sum;
}

/// The tags of the longest known word that it starts with, together with the ending after it.
uint32_t base_and_ending(const Lexeme& word, const Lexicon::View& lexicon) {
  constexpr size_t kShortestBase = 3;
  constexpr size_t kMostLettersAfter = 6;
  const std::span<const int32_t> letters = folded(word.normal, word.alphabet->characters());
  for (size_t ending = 1; ending <= kMostLettersAfter && ending + kShortestBase <= letters.size();
       ++ending) {
    const uint32_t tags = tags_under(hash32(letters.first(letters.size() - ending)), lexicon);
    if (tags != 0) return static_cast<uint32_t>(combine(tags, hash32(letters.last(ending))));
  }
  return 0;
}

}  // namespace

uint64_t stem_key(const Lexeme& word) { return combine(word[Attribute::kStem], 0); }

Lexeme::KnownTags look_up_tags(const Lexicon::View& lexicon, const Lexeme& word) {
  if (const uint32_t seen = tags_under(word[Attribute::kForm], lexicon); seen != 0) return {seen};
  return {0, tags_under(stem_key(word), lexicon), base_and_ending(word, lexicon)};
}

void set_known_tags(const Lexicon::View& lexicon, std::span<const Token> tokens, Words& words) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Lexeme& lexeme = *tokens[i].lexeme;
    const Lexeme::KnownTags known =
        lexicon.is_whole() ? lexeme.known : look_up_tags(lexicon, lexeme);
    WordHashes& word = words[static_cast<ptrdiff_t>(i + 1)];
    word[Attribute::kSeen] = known.seen;
    word[Attribute::kStemSeen] = known.stem_seen;
    word[Attribute::kBase] = known.base;
  }
}

void pass_off_as_new(Words& words, uint64_t seed) {
  Random random({seed, 1});
  for (ptrdiff_t i = 1; i <= std::ssize(words); ++i) {
    WordHashes& word = words[i];
    if (word[Attribute::kForm] == 0) word[Attribute::kSeen] = 0;
    if (word[Attribute::kSeen] != 0 || random.below(2) == 0) continue;
    word[Attribute::kForm] = word[Attribute::kCased] = 0;
  }
}

}  // namespace arcmix
