#include "mixing/shard_turn.h"

#include <bit>

namespace arcmix {
namespace {

constexpr size_t kIndexBucketBytes = 12;

size_t remembered_keys(size_t quota, uint64_t most_steps) { return most_steps > 1 ? quota : 0; }

/// Enough that the index never grows.
size_t index_buckets(size_t keys) { return std::bit_ceil(2 * keys + 2); }

}  // namespace

ShardTurn::ShardTurn(size_t quota, uint64_t most_steps)
    : quota_(quota),
      changes_(quota),  // Made at full size so that its pages are touched now.
      index_(index_buckets(remembered_keys(quota, most_steps))),
      own_(remembered_keys(quota, most_steps)) {
  changes_.clear();
}

size_t ShardTurn::bytes_for(size_t quota, uint64_t most_steps) {
  const size_t keys = remembered_keys(quota, most_steps);
  return quota * sizeof(Change) + index_buckets(keys) * kIndexBucketBytes +
         Pages::resident_for(WeightTable::bytes_for(keys));
}

void ShardTurn::add(std::span<const KeyWeight> update, uint64_t steps_left) {
  const bool remember = steps_left > 1;
  for (const auto [key, wanted] : update) {
    const auto known = index_.empty() ? index_.end() : index_.find(key);
    const size_t number = known != index_.end() ? known->second : changes_.size();
    if (number == quota_) {
      ++refused_;
      continue;
    }
    if (known == index_.end()) {
      changes_.push_back({key, 0, 0});
      if (remember) index_.emplace(key, number);
    }
    Change& change = changes_[number];
    const Weight delta = std::clamp(change.delta + wanted, -kMaxWeight, kMaxWeight) - change.delta;
    change.delta += delta;
    change.held += delta * static_cast<int64_t>(steps_left);
    if (remember) own_.add(key, delta);
  }
}

void ShardTurn::clear() {
  if (!index_.empty()) {
    index_.clear();
    own_.clear();
  }
  changes_.clear();
  refused_ = 0;
}

}  // namespace arcmix
