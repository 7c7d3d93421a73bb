#include <gtest/gtest.h>

#include "learn/walk.h"
#include "train/ranks_for_tests.h"

namespace arcmix {
namespace {

constexpr uint64_t kLexiconRoom = 16'384;  // Enough to be counted in two parts.
constexpr uint64_t kCommonHashes = 20;

/// Of sentences that each have the common hashes and 40 of their own.
std::vector<uint8_t> lexicon_of_too_many(Communicator& ranks, unsigned threads) {
  constexpr uint64_t kSentences = 1000;
  CorpusSummary corpus;
  corpus.sentences = kSentences;
  corpus.words = 60 * kSentences;
  const TrainOptions options;
  const Inventory inventory({}, {}, {});
  const Lexicographer no_lexicons;
  ThreadPool pool(threads);
  DocPool docs(pool, inventory, no_lexicons);
  const auto walk = [&](uint64_t /*also_words*/, const CountingPass::Visit& visit) {
    pool.run(kSentences, [&](size_t position, Worker& worker) {
      if (position % ranks.size() != ranks.rank()) return;
      visit({position, {}, {}, docs.doc_for(worker).vocabulary()}, worker);
    });
  };
  Record settings{{"lexicon", std::vector<uint8_t>()}};
  count_lexicon(
      Tuning({options, corpus, nullptr, nullptr}),
      {walk, 0, pool, ranks, 16 * kLexiconRoom, silent_reporter(), {}},
      [](const Example& sentence, Arena& /*arena*/, const auto& note) {
        for (uint64_t i = 0; i < kCommonHashes; ++i) note(hash_number(i, 0), 1);
        for (uint64_t i = 0; i < 40; ++i) note(hash_number(i, sentence.position + 1), 2);
      },
      Values::kAll, settings);
  return settings.get<std::vector<uint8_t>>("lexicon");
}

TEST(Counting, KeepsTheSameCommonestHashesOnAnyRanksAndThreads) {
  LoneProcess alone;
  const std::vector<uint8_t> packed = lexicon_of_too_many(alone, 1);
  const std::vector<Lexicon::Entry> entries = Lexicon::unpack(packed);
  EXPECT_EQ(entries.size(), kLexiconRoom);
  EXPECT_TRUE(std::ranges::is_sorted(entries, {}, &Lexicon::Entry::key));
  EXPECT_EQ(std::ranges::count(entries, 1, &Lexicon::Entry::value), kCommonHashes);
  EXPECT_TRUE(lexicon_of_too_many(test_ranks(), 3) == packed);
}

}  // namespace
}  // namespace arcmix
