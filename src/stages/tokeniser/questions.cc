#include "stages/tokeniser/questions.h"

#include "base/hash.h"

namespace arcmix {

std::optional<SpellingTraits> KnownText::recall(Range token) const {
  if (memo == nullptr || token.size() > kLongestRecalled) return std::nullopt;
  return memo->find(hash_number(text.hash(token), text[token.begin].shape) | 1, [&] {
    SpellingTraits traits = look_up_token(*this, token);
    traits.may_be_several_tokens = may_cut_letters(*this, token);
    traits.may_be_several_words = may_cut_words(*this, token);
    return traits;
  });
}

SpellingTraits look_up_token(const KnownText& known, Range token) {
  const Graphemes& text = known.text;
  const char shape = text[token.begin].shape;
  const bool is_token = known.was(Seen::kAsToken, token);
  const auto tag_of = [&](uint64_t cased) {
    return known.lexicon.find(lexicon_key(Seen::kTagged, cased));
  };
  std::optional<uint16_t> tag = tag_of(cased_spelling(text, token));
  if (!tag && is_token && known.is_current() && (shape == 'a' || shape == 'A')) {
    tag = tag_of(text.hash(token) + (shape == 'a' ? 'A' : 'a'));
  }
  return {.tag = tag.value_or(0),
          .is_token = is_token,
          .starts_words = known.is_current() && known.was(Seen::kAsStart, token),
          .usual_case = static_cast<uint8_t>(known.usual_case(token))};
}

}  // namespace arcmix
