#include <gtest/gtest.h>

#include "mixing/learner.h"
#include "mixing/schedule.h"
#include "weights/weight_table.h"

namespace arcmix {
namespace {

TEST(Learner, StepsJustFarEnoughToWinByTheCost) {
  WeightTable weights(10);
  weights.add(3, kOne);
  const std::array<Key, 3> wanted{1, 1, 2};
  const std::array<Key, 2> chosen{2, 3};
  const Mistake mistake{wanted, chosen, 1};
  Arena arena;
  const auto change = [&](Learner learner) {
    const auto terms = learn_from({&mistake, 1}, learner, weights, arena);
    return std::vector(terms.begin(), terms.end());
  };
  const auto times = [](Weight step) { return std::vector<KeyWeight>{{1, 2 * step}, {3, -step}}; };
  // The loss is 1 + 1, and the squared norm 2^2 + 1.
  EXPECT_TRUE(change(Learner::kPassiveAggressive) == times(divide_rounded(2 * kOne, 5)));
  EXPECT_TRUE(change(Learner::kPerceptron) == times(kPerceptronStep));
  weights.add(1, 3 * kOne);
  EXPECT_TRUE(change(Learner::kPassiveAggressive).empty());
}

TEST(Schedule, ShowsEachSentenceOnceAnEpochToTheShardThatHasIt) {
  for (const auto& [sentences, shards] :
       {std::pair(1U, 64U), {65U, 64U}, {2100U, 2U}, {70001U, 1U}, {70001U, 64U}}) {
    const Schedule schedule = Schedule::of(sentences, shards, sentences < 100 ? 8 : 256);
    std::vector<int> seen(sentences);
    for (uint32_t shard = 0; shard < schedule.shards; ++shard) {
      ShardOrder order(schedule, shard, 1, [](uint64_t position) { return position % 30 + 1; });
      order.start_epoch(3);
      for (uint64_t number = 0; number < schedule.rounds(); ++number) {
        const Schedule::Round round = schedule.round(number);
        if (shard - round.first_shard >= round.shards) continue;
        for (uint64_t step = 0; step < round.steps; ++step) {
          const std::optional<uint64_t> position = order.position_at(round.first_step + step);
          if (position && schedule.sharding().shard_of(*position) == shard) ++seen[*position];
        }
      }
    }
    EXPECT_EQ(std::ranges::count(seen, 1), sentences);
  }
}

TEST(Schedule, GivesARoundLikeLengthsInAnOrderThatFollowsSeedAndEpoch) {
  const Schedule schedule = Schedule::of(200, 2, 8);
  const auto lengths = [&](uint32_t shard, uint64_t seed, uint64_t epoch) {
    const auto length_of = [](uint64_t position) { return 1U << (position / 2 % 5); };
    ShardOrder order(schedule, shard, seed, length_of);
    order.start_epoch(epoch);
    std::vector<uint32_t> found;
    for (uint64_t step = 0; step < 100; ++step) {
      found.push_back(length_of(order.position_at(step).value_or(0)));
    }
    return found;
  };
  EXPECT_EQ(lengths(0, 1, 0), lengths(1, 1, 0));
  EXPECT_NE(lengths(0, 1, 0), lengths(0, 2, 0));
  EXPECT_NE(lengths(0, 1, 0), lengths(0, 1, 1));
}

}  // namespace
}  // namespace arcmix
