#include "train/outbox.h"

#include <bit>

namespace arcmix {
namespace {

constexpr size_t kIndexBucketBytes = 12;

/// Enough that the index never grows.
size_t index_buckets(size_t quota) { return std::bit_ceil(2 * quota + 2); }

}  // namespace

Outbox::Outbox(size_t shards, size_t quota)
    : quota_(quota), changes_(shards * quota), index_(index_buckets(quota)), applied_(quota) {
  // Made at full size so that their pages are touched now.
  changes_.clear();
  applied_.clear();
}

size_t Outbox::bytes_for(size_t shards, size_t quota) {
  return shards * quota * sizeof(Change) + index_buckets(quota) * kIndexBucketBytes +
         quota * sizeof(Weight);
}

void Outbox::add(std::span<const KeyWeight> update, uint64_t steps_left, WeightTable& table) {
  // After its last step the shard decodes nothing more, so that update need not be applied.
  const bool apply = steps_left > 1;
  for (const auto [key, wanted] : update) {
    const auto known = index_.empty() ? index_.end() : index_.find(key);
    const size_t number = known != index_.end() ? known->second : changes_.size() - shard_start_;
    if (number == quota_) {
      ++refused_;
      continue;
    }
    if (known == index_.end()) {
      changes_.push_back({key, 0, 0});
      if (apply) {
        index_.emplace(key, number);
        applied_.push_back(0);
      }
    }
    Change& change = changes_[shard_start_ + number];
    const Weight delta = std::clamp(change.delta + wanted, -kMaxWeight, kMaxWeight) - change.delta;
    change.delta += delta;
    change.held += delta * static_cast<int64_t>(steps_left);
    if (apply) {
      table.add(key, delta);
      applied_[number] += delta;
    }
  }
}

void Outbox::end_shard(WeightTable& table) {
  for (size_t number = 0; number < applied_.size(); ++number) {
    const Key key = changes_[shard_start_ + number].key;
    table.add(key, -applied_[number]);
    index_.erase(key);  // Clearing would visit every bucket.
  }
  applied_.clear();
  shard_start_ = changes_.size();
}

void Outbox::clear() {
  changes_.clear();
  shard_start_ = 0;
  refused_ = 0;
}

}  // namespace arcmix
