// What the tagger and the labeller share: choosing among classes by rows of weights.
#pragma once

#include <array>

#include "weights/sparse_update.h"

namespace arcmix {

/// Leaves out the features that dropout picks, and starts to fetch the others' weights.
template <class Weights>
std::span<const Key> drop_and_prefetch(std::span<Key> features, const Weights& weights,
                                       size_t row_size, const Regularisation& regularisation) {
  if (regularisation.dropped_count > 0) {
    regularisation.drop(features);
    features = {features.begin(), std::remove(features.begin(), features.end(), kNoKey)};
  }
  weights.prefetch_rows(features, row_size);
  return features;
}

/// Goes through a sentence's words, a word ahead at each step on the way to their rows, so that
/// waiting for memory overlaps with work. `features_of(i)` makes the keys for word `i`.
template <class Weights, class FeaturesOf>
class RowsAhead {
 public:
  RowsAhead(size_t words, FeaturesOf features_of, const Weights& weights, size_t row_size,
            const Regularisation& regularisation, Arena& arena)
      : words_(words),
        features_of_(features_of),
        weights_(weights),
        row_size_(row_size),
        regularisation_(regularisation),
        arena_(arena) {
    for (size_t i = 0; i < features_.size(); ++i) advance();
  }

  std::span<const Key> features() const { return features_[0]; }
  const typename Weights::Rows& rows() const { return rows_[0]; }

  void advance() {
    const std::span<Key> keys = next_ < words_ ? features_of_(next_++) : std::span<Key>();
    features_ = {features_[1], features_[2],
                 drop_and_prefetch(keys, weights_, row_size_, regularisation_)};
    rows_ = {rows_[1], weights_.find_rows(features_[1], row_size_, arena_)};
  }

 private:
  size_t words_;
  FeaturesOf features_of_;
  const Weights& weights_;
  size_t row_size_;
  Regularisation regularisation_;
  Arena& arena_;
  size_t next_ = 0;
  std::array<std::span<const Key>, 3> features_;
  std::array<typename Weights::Rows, 2> rows_;
};

/// The keys of the weights that `features` give to each of `classes`.
inline std::span<Key> class_keys(std::span<const Key> features, std::span<const uint16_t> classes,
                                 size_t row_size, Arena& arena) {
  BoundedList<Key> keys(arena, features.size() * classes.size());
  for (const Key feature : features) {
    for (const uint16_t index : classes) keys.push_back(class_key(feature, index, row_size));
  }
  return keys.items();
}

/// The index below `count` with the best `score_of`; the lowest wins a tie.
template <class ScoreOf>
size_t best_index(size_t count, ScoreOf score_of) {
  int64_t best = INT64_MIN;  // A score with its index in the low bits, so one maximum finds both.
#pragma GCC unroll 2
  for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
    best = std::max(best, int64_t{score_of(i)} * (UINT16_MAX + 1) - i);
  }
  return static_cast<uint16_t>(-best);
}

}  // namespace arcmix
