// Settings that the stages' recipes share. All were chosen on dev data, and follow the corpus's
// size.
#pragma once

#include "learn/recipe.h"

namespace arcmix {

template <class Value>
struct ByPreset {
  Value fast, others;
};

class RunDefaults {
 public:
  RunDefaults(const Workload& work, uint64_t max_weights)
      : work_(work), max_weights_(max_weights) {}

  template <class Value>
  Value pick(ByPreset<Value> values) const {
    return work_.options.preset == Preset::kFast ? values.fast : values.others;
  }

  /// A small corpus gets up to three times the epochs and the dropout that a large one gets, unless
  /// it adds to an earlier model. `accurate` gets at least twice as much.
  uint32_t scaled(uint32_t for_large_corpus) const {
    if (work_.earlier != nullptr) return for_large_corpus;
    constexpr uint64_t kLargeCorpus = 200'000;
    const uint64_t fewest = work_.options.preset == Preset::kAccurate ? 20 : 10;
    const uint64_t tenths = std::clamp<uint64_t>(10 * kLargeCorpus / work_.train.words, fewest, 30);
    return static_cast<uint32_t>(for_large_corpus * tenths / 10);
  }

  /// In percent. It pays only over many epochs, so `fast` has less.
  uint32_t dropout() const {
    return scaled(kDropout) - pick<uint32_t>({.fast = kDropout, .others = 0});
  }

  uint32_t by_size(uint32_t for_small_corpus, uint32_t for_others) const {
    return work_.is_small() ? for_small_corpus : for_others;
  }

  /// A run that saves one in `share` of the most weights, as fewer are faster to look up.
  StageRun run(std::string_view stage, uint32_t epochs, uint64_t share) const {
    return {.stage = std::string(stage),
            .epochs = epochs,
            .feature_dropout = dropout(),
            .word_dropout = dropout(),
            .most_averaging_weight = most_averaging_weight(),
            .saved_weights = saved_weights(stage, share),
            .earlier_share = earlier_share()};
  }

 private:
  static constexpr uint32_t kDropout = 10;

  /// The fewer the new words, the more a model would lose by following them all the way.
  uint32_t earlier_share() const {
    constexpr uint64_t kWordsForAnEqualShare = 10'000;
    constexpr uint64_t kMost = 200;
    if (work_.earlier == nullptr) return 0;
    return std::min(100 * kWordsForAnEqualShare / work_.train.words, kMost);
  }

  uint32_t most_averaging_weight() const {
    // An epoch counts for at most this many steps, which keeps a large corpus's sums in range.
    constexpr uint64_t kMostCountedSteps = 1 << 25;
    constexpr uint64_t kMost = 256;
    if (work_.options.learner != Learner::kPassiveAggressive) return 1;  // As in the textbooks.
    return std::clamp<uint64_t>(kMostCountedSteps / work_.train.sentences, 1, kMost);
  }

  /// A small model has less to spare, and little to gain by it. What an earlier model knew stays.
  uint64_t saved_weights(std::string_view stage, uint64_t share) const {
    constexpr uint64_t kSmallCap = 3'000'000;
    constexpr uint64_t kFewestSaved = 30'000;
    if (work_.options.full_model) return max_weights_;
    uint64_t own = max_weights_ - std::min(max_weights_, work_.inherited_weights());
    // Most of the weights that `--also` adds are needed only while learning, and slow parsing down.
    constexpr uint64_t kCapOfATreebank = 4'000'000;
    if (work_.pooled_words > 0 && own > kCapOfATreebank)
      own = kCapOfATreebank + (own - kCapOfATreebank) / 8;
    const uint64_t saved =
        std::max(std::max(own, std::min(2 * own, kSmallCap)) / share, kFewestSaved);
    const size_t inherited = work_.earlier ? work_.earlier->weights.find(stage)->second.size() : 0;
    return std::min(saved + inherited, max_weights_);
  }

  const Workload& work_;
  uint64_t max_weights_;
};

}  // namespace arcmix
