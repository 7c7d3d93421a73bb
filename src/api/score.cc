#include "arcmix/score.h"

#include "api/tokens.h"
#include "base/error.h"
#include "base/unicode.h"
#include "eval/tally.h"

namespace arcmix {

namespace {

Scores score_words(const std::vector<Sentence>& gold, const std::vector<Sentence>& system,
                   Convention convention, bool partial) {
  if (gold.size() != system.size()) {
    fail("gold has {} sentences, but system has {}", gold.size(), system.size());
  }
  Tally tally;
  uint64_t headless = 0;
  for (size_t i = 0; i < gold.size(); ++i) {
    const std::vector<Row> wanted = to_tokens(gold[i]);
    const std::vector<Row> given = to_tokens(system[i]);
    if (!std::ranges::equal(wanted, given, same_text, &Row::form, &Row::form)) {
      fail("gold and system have different words in sentence {}", i + 1);
    }
    if (!wanted.empty()) tally.add(wanted, given, convention);
    headless += std::ranges::count(wanted, kNoHead, &Row::head);
  }
  if (!partial && headless > 0 && headless < tally.all_words()) {
    fail("{} words in the gold data have no head, though others have one", headless);
  }
  return {tally.scored_words(),         tally.percent(Metric::kUas),
          tally.percent(Metric::kLas),  tally.percent(Metric::kLabel),
          tally.percent(Metric::kRoot), tally.percent(Metric::kSentenceUas),
          tally.percent(Metric::kTags)};
}

}  // namespace

Scores score(const std::vector<Sentence>& gold, const std::vector<Sentence>& system,
             Convention convention) {
  return score_words(gold, system, convention, false);
}

Scores score_partial(const std::vector<Sentence>& gold, const std::vector<Sentence>& system,
                     Convention convention) {
  return score_words(gold, system, convention, true);
}

}  // namespace arcmix
