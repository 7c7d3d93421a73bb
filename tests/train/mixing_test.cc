#include <gtest/gtest.h>

#include <map>
#include <utility>

#include "base/random.h"
#include "support/weights.h"
#include "train/cluster_for_tests.h"
#include "mixing/mixer.h"

namespace arcmix {
namespace {

constexpr uint32_t kFeatures = 300;
using Dense = std::vector<int64_t>;

Key key_of(uint32_t feature) { return static_cast<Key>(hash_number(feature, 1)); }

struct Setup {
  Mixing rule;
  uint32_t shards;
  uint64_t steps;
  Weight threshold = 1;
  uint32_t last_emphasis = 1;  // Of the later half of the rounds.
  uint64_t rounds = 6;

  uint32_t emphasis(uint64_t round) const { return round < rounds / 2 ? 1 : last_emphasis; }
};

/// An update that depends on the weights that the shard sees, as a learner's does.
template <class WeightOf>
std::map<uint32_t, Weight> update_for(Random random, WeightOf weight_of) {
  std::map<uint32_t, Weight> update;
  for (uint32_t left = random.below(40); left > 0; --left) {
    const uint32_t feature = random.below(kFeatures);
    update[feature] =
        (weight_of(feature) > 0 ? -100 : 100) * static_cast<Weight>(1 + random.below(3));
  }
  return update;
}

/// The current and the averaged weights, with a whole copy of the weights for each shard.
std::pair<Dense, Dense> mix_naively(const Setup& setup) {
  Dense weights(kFeatures);
  Dense sums(kFeatures);
  Dense pending(kFeatures);
  for (uint64_t round = 0; round < setup.rounds; ++round) {
    Dense changes(kFeatures);
    Dense changers(kFeatures);
    for (uint32_t shard = 0; shard < setup.shards; ++shard) {
      Dense own = weights;
      for (uint64_t step = 0; step < setup.steps; ++step) {
        const auto update =
            update_for(Random({round, shard, step}), [&](auto f) { return own[f]; });
        for (const auto& [feature, delta] : update) own[feature] += delta;
        for (uint32_t f = 0; f < kFeatures; ++f) sums[f] += own[f] * setup.emphasis(round);
      }
      for (uint32_t f = 0; f < kFeatures; ++f) {
        changes[f] += own[f] - weights[f];
        changers[f] += own[f] != weights[f] || setup.rule == Mixing::kUniform ? 1 : 0;
      }
    }
    for (uint32_t f = 0; f < kFeatures; ++f) {
      if (changers[f] > 0) pending[f] += divide_rounded(changes[f], changers[f]);
      if (std::abs(pending[f]) >= setup.threshold) weights[f] += std::exchange(pending[f], 0);
    }
  }
  return {weights, sums};
}

void mix_for_real(const Setup& setup, SharedWeights& weights) {
  Communicator& ranks = test_cluster();
  Outbox outbox(setup.shards, kFeatures);
  Mixer mixer(ranks, setup.rule, 100,
              setup.threshold);  // Small, so that rounds take many passes.
  Arena arena;
  for (uint64_t round = 0; round < setup.rounds; ++round) {
    outbox.clear();
    for (uint32_t shard = ranks.rank(); shard < setup.shards; shard += ranks.size()) {
      for (uint64_t step = 0; step < setup.steps; ++step) {
        const auto weight_of = [&](uint32_t f) { return weights.table().find(key_of(f)); };
        std::vector<KeyWeight> update;
        for (const auto& [feature, delta] : update_for(Random({round, shard, step}), weight_of)) {
          update.push_back({key_of(feature), delta});
        }
        outbox.add(update, setup.steps - step, weights.table());
      }
      outbox.end_shard(weights.table());
    }
    uint64_t changes = outbox.changes().size();
    ranks.sum({&changes, 1});
    mixer.mix(outbox.changes(), {changes, setup.shards, setup.steps, setup.emphasis(round)},
              weights, arena);
  }
}

void expect_naive_result(const Setup& setup) {
  SharedWeights weights(test_cluster(), {1000, 2000, kFeatures});
  mix_for_real(setup, weights);
  const WeightTable averaged = unpack(weights.snapshot(true, 1000, INT16_MAX));
  const auto [current, sums] = mix_naively(setup);
  const uint64_t steps = setup.rounds / 2 * (1 + setup.last_emphasis) * setup.shards * setup.steps;
  for (uint32_t f = 0; f < kFeatures; ++f) {
    EXPECT_EQ(weights.table().find(key_of(f)), current[f]);
    EXPECT_NEAR(averaged.find(key_of(f)), static_cast<double>(sums[f]) / static_cast<double>(steps),
                0.5);
  }
}

TEST(Mixing, AndAveragingMatchANaiveDenseCalculation) {
  for (const Mixing rule : {Mixing::kPerFeature, Mixing::kUniform}) {
    for (const auto& [shards, steps] : {std::pair(1U, 9U), {2U, 20U}, {7U, 1U}, {16U, 3U}}) {
      expect_naive_result({rule, shards, steps});
      expect_naive_result({rule, shards, steps, History::kPendingLimit, 4});
    }
  }
}

TEST(History, KeepsItsTwoNumbersApartAndSaturates) {
  for (const Weight pending : {-127, -1, 0, 127}) {
    History history;
    history.update(-5, pending);
    EXPECT_EQ(history.surplus(), -5);
    history.update(int64_t{1} << 61, -pending);
    EXPECT_EQ(history.surplus(), int64_t{1} << 54);
    EXPECT_EQ(history.pending(), -pending);
  }
}

TEST(Outbox, RefusesNewKeysPastTheQuotaAndUndoesItsUpdates) {
  WeightTable table(100);
  table.add(1, 5);
  Outbox outbox(1, 2);
  outbox.add(std::vector<KeyWeight>{{1, 10}, {2, 20}, {3, 30}}, 3, table);
  outbox.add(std::vector<KeyWeight>{{4, 1}, {2, 1}}, 2, table);
  EXPECT_EQ(table.find(2), 21);
  outbox.end_shard(table);
  EXPECT_EQ(outbox.refused(), 2U);
  EXPECT_EQ(outbox.changes()[1].held, 20 * 3 + 1 * 2);
  EXPECT_EQ(table.size(), 1U);
  EXPECT_EQ(table.find(1), 5);
}

TEST(Eviction, KeepsTheLargestAndSpreadsTiesOverAllKeys) {
  SharedWeights weights(test_cluster(), {10000, 10000, 0});
  for (uint32_t f = 0; f < 20000; ++f) weights.restore({key_of(f), f < 1000 ? -9 : 5, {}});
  EXPECT_NEAR(static_cast<double>(weights.enforce_cap()), 13000, 300);
  EXPECT_EQ(weights.count(), weights.table().size());
  for (uint32_t f = 0; f < 1000; ++f) EXPECT_EQ(weights.table().find(key_of(f)), -9);
  double lower_half = 0;
  weights.table().for_each([&](Key key, Weight) { lower_half += key < kNoKey / 2 ? 1 : 0; });
  EXPECT_NEAR(lower_half, 3500, 300);
}

TEST(Eviction, StaysUnderTheCapWhenTheSameWeightsTieAgainAndAgain) {
  SharedWeights weights(test_cluster(), {10000, 4000, 0});
  for (uint32_t f = 1; f <= 200000; ++f) {
    weights.restore({key_of(f), 5, {}});
    if (f % 4000 != 0) continue;
    weights.add_steps(1);
    if (weights.enforce_cap() > 0) {
      ASSERT_NEAR(static_cast<double>(weights.count()), 7000, 300);
    }
    ASSERT_LE(weights.count(), 10000U);
  }
}

TEST(Eviction, DropsTheSmallestPendingChangesBeforeAnyWeight) {
  SharedWeights weights(test_cluster(), {10000, 10000, 0});
  for (uint32_t f = 0; f < 12000; ++f) {
    History history;
    if (f >= 7500) history.update(0, f < 8000 ? -100 : 50);
    weights.restore({key_of(f), f < 7500 ? 1 : 0, history});
  }
  EXPECT_EQ(weights.enforce_cap(), 4000U);
  EXPECT_EQ(weights.table().size(), 7500U);
  weights.for_each_entry([](const auto& entry) { EXPECT_NE(entry.history.pending(), 50); });
}

TEST(Communicator, RelaysEveryItemInOrderWhateverTheChunking) {
  Communicator& ranks = test_cluster();
  for (const uint64_t each : {0, 32768, 40000}) {
    uint64_t expected = 0;
    uint64_t misplaced = 0;
    ranks.relay<uint64_t>(
        [&](auto emit) {
          for (uint64_t i = 0; i < each; ++i) emit(ranks.rank() * each + i);
        },
        [&](uint64_t item) { misplaced += item == expected++ ? 0 : 1; });
    EXPECT_EQ(expected, each * ranks.size());
    EXPECT_EQ(misplaced, 0U);
  }
}

}  // namespace
}  // namespace arcmix

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  arcmix::test_cluster();
  const int status = RUN_ALL_TESTS();
  arcmix::test_cluster().finish();
  return status;
}
