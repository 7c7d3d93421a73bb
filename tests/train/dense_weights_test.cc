#include "mixing/dense_weights.h"

#include <gtest/gtest.h>

#include "base/hash.h"
#include "train/ranks_for_tests.h"

namespace arcmix {
namespace {

/// Its rows end inside a run, and its layers inside a task's columns.
NetworkShape uneven_shape() { return {100, 16, {{16, 80}, {32, 0}, {32, 16}}}; }

struct Descended {
  bool operator==(const Descended&) const = default;

  std::vector<uint8_t> network;
  std::vector<float> state;
};

/// Takes some steps against random gradients of words, which the ranks and threads share out.
Descended descend_at_random(Communicator& ranks, unsigned threads) {
  constexpr size_t kWords = 20;
  ThreadPool pool(threads);
  DenseWeights weights(ranks, pool, uneven_shape());
  for (uint64_t step = 0; step < 3; ++step) {
    pool.run(kWords, [&](size_t word, Worker& worker) {
      if (word % ranks.size() != ranks.rank()) return;
      Random random({step, word});
      Gradient& gradient = weights.gradient_of(worker);
      for (int32_t& sum : gradient.of_layers()) sum += static_cast<int32_t>(random.below(99)) - 49;
      // The exact sum of these is beyond 32 bits for the first weight, and 0 for the second.
      constexpr int32_t kLarge = 1 << 30;
      gradient.of_layers()[0] += kLarge;
      gradient.of_layers()[1] += word < kWords / 2 ? kLarge : -kLarge;
      set_aside_large(gradient.of_layers(), 0, gradient.large_sums());
      std::array<uint16_t, 3> rows{};
      for (uint16_t& row : rows) row = random.below(100);
      std::array<int16_t, 16> of_rows{};
      for (int16_t& number : of_rows) number = static_cast<int16_t>(random.below(99) - 49);
      gradient.add_to_rows(rows, of_rows);
    });
    constexpr AdamStep kStep{0.01F, 0.9F, 0.98F, 0.999F};
    const uint64_t before = ranks.traffic().collectives;
    weights.descend({kStep, kStep});
    EXPECT_EQ(ranks.traffic().collectives - before, 2U);
  }
  weights.gather_state();
  return {weights.network().to_bytes(), {weights.state().begin(), weights.state().end()}};
}

TEST(DenseWeights, TakeTheSameStepsOnAnyRanksAndThreads) {
  LoneProcess alone;
  const Descended wanted = descend_at_random(alone, 1);
  EXPECT_FALSE(wanted.network == Network(uneven_shape()).to_bytes());
  const size_t means = uneven_shape().layer_weights();
  EXPECT_NEAR(wanted.state[means] / 0x1p31, 1 - 0.9 * 0.9 * 0.9, 1e-5);
  EXPECT_LT(std::abs(wanted.state[means + 1]), 1000);
  for (const unsigned threads : {1U, 2 + test_ranks().rank()}) {
    const Descended found = descend_at_random(test_ranks(), threads);
    EXPECT_TRUE(found.network == wanted.network);
    EXPECT_TRUE(!test_ranks().is_first() || found.state == wanted.state);
  }
}

}  // namespace
}  // namespace arcmix
