#include "stages/tokeniser/addresses.h"
#include "stages/tokeniser/questions.h"

namespace arcmix {
namespace {

/// The empty range beyond either end.
Range token_at(std::span<const Range> tokens, int index) {
  return index >= 0 && index < std::ssize(tokens) ? tokens[index] : Range{0, 0};
}

}  // namespace

bool may_cut_words(const KnownText& known, Range token) {
  if (known.was(Seen::kAsContraction, token)) return true;
  bool leads = false;
  bool closes = false;
  for (int at = token.begin + 1; at < token.end; ++at) {
    leads = leads || known.was(Seen::kAsLeadingWord, {token.begin, at});
    closes = closes || known.was(Seen::kAsLastWord, {at, token.end});
  }
  if (leads == closes) return leads;
  return !known.trusts_common_tokens ||
         !known.lexicon.find_common(lexicon_key(Seen::kAsToken, known.text.hash(token)));
}

void find_word_cuts(const KnownText& known, std::span<const Range> tokens, int token,
                    const Answer& answer) {
  constexpr int kLongestToken = 64;
  const Graphemes& text = known.text;
  const Range whole = tokens[token];
  if (whole.size() > kLongestToken) return;
  if (known.is_current() && find_address(known, whole) == whole) return;
  for (int begin = whole.begin, at = begin + 1; at < whole.end; ++at) {
    const Range left{begin, at};
    const Range right{at, whole.end};
    const bool leads = known.was(Seen::kAsLeadingWord, left);
    const bool closes = known.was(Seen::kAsLastWord, right);
    if ((!leads && !closes) || text[at - 1].is_space() || text[at].is_space() ||
        text[at].bond == Bond::kJoined)
      continue;
    // An open class of words is learnt as one, or its few members would take all the credit.
    const uint64_t lead = leads ? text.hash(left) : 0;
    const uint64_t before = leads ? text.hash({whole.begin, at}) : 0;
    const uint64_t after = closes ? text.hash(right) : 0;
    const uint64_t words = combine(known.was(Seen::kAsWord, left), known.was(Seen::kAsWord, right),
                                   known.was(Seen::kAsWord, {begin, whole.end}));
    FeatureList features(kWordCut);
    features.add(leads, closes);
    features.add(leads, closes, words);
    features.add(before);
    features.add(lead);
    features.add(after);
    features.add(before, after);
    features.add(lead, after);
    features.add(lead, words);
    features.add(after, words);
    features.add(lead, std::min(right.size(), 7));
    features.add(lead, text[at].symbol);
    features.add(lead, text.hash({at, at + 2}));
    features.add(lead, text.hash({whole.end - 2, whole.end}), std::min(right.size(), 7));
    features.add(lead, known.was(Seen::kAsWord, {at + 1, whole.end}), text[at].symbol);
    features.add(after, text[at - 1].symbol);
    features.add(after, text.hash({at - 2, at}));
    features.add(after, text.pattern(left));
    features.add(text[at - 1].mark(), text[at].mark(), text[at + 1].mark());
    features.add(lead, text.hash(token_at(tokens, token - 1)));
    features.add(after, text.hash(token_at(tokens, token + 1)));
    if (known.is_current()) {
      // A new word that ends in a clitic is seldom like the few known words that only seem to.
      const bool is_known = known.was(Seen::kAsToken, whole);
      features.add(after, is_known, known.was(Seen::kAsWord, {begin, whole.end}));
      features.add(after, is_known, std::min(left.size(), 5));
      features.add(lead, after, text[whole.begin].shape);
    }
    if (answer(at, features.keys())) begin = at;
  }
}

bool is_contraction(const KnownText& known, std::span<const Range> tokens, int token,
                    const Answer& answer) {
  const Graphemes& text = known.text;
  const uint64_t word = text.hash(tokens[token]);
  FeatureList features(kExpansion);
  features.add(known.was(Seen::kAsWord, tokens[token]));
  features.add(word);
  features.add(word, text[tokens[token].begin].shape);
  for (const int offset : {-2, -1, 1}) {
    const Range other = token_at(tokens, token + offset);
    features.add(word, text.hash(other));
    features.add(word, text.hash({std::max(other.begin, other.end - 2), other.end}));
  }
  return answer(token, features.keys());
}

}  // namespace arcmix
