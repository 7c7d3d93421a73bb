#include "mixing/outbox.h"

#include <algorithm>
#include <numeric>

namespace arcmix {

Outbox::Outbox(size_t shards, size_t quota, KeyBins bins)
    : bins_(bins), changes_(shards * quota), starts_(shards * (bins.count() + 1)) {}

size_t Outbox::bytes_for(size_t shards, size_t quota, KeyBins bins) {
  return shards * (quota * sizeof(Change) + (bins.count() + 1) * sizeof(size_t));
}

void Outbox::put(std::span<const Change> changes) {
  const KeyBins bins = bins_;
  const std::span<size_t> starts(&starts_[shards_++ * (bins.count() + 1)], bins.count() + 1);
  // A counting sort. Each number is where its bin ends, until the bin is filled from the back.
  std::ranges::fill(starts, 0);
  starts[0] = size_.fetch_add(changes.size());
  for (const Change& change : changes) ++starts[bins.bin_of(change.key)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Change& change : changes) changes_[--starts[bins.bin_of(change.key)]] = change;
}

}  // namespace arcmix
