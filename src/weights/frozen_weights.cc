#include "weights/frozen_weights.h"

namespace arcmix {
namespace {

size_t buckets_for(size_t slots) {
  return slots == 0 ? 0 : std::max(slots / FrozenWeights::kLanes, size_t{1} << 16);
}

size_t budgeted_buckets(size_t weights) {
  return buckets_for(OrderedTable<int32_t>::slots_for(weights));
}

size_t roomy_buckets(size_t weights) { return buckets_for(5 * weights / 2); }

/// Keys overflow in clumps, so their table is kept emptier than most.
size_t overflow_slots(size_t weights) { return 3 * weights; }

}  // namespace

FrozenWeights::FrozenWeights(size_t capacity)
    : pages_(budgeted_buckets(capacity) * sizeof(Bucket)), is_budgeted_(true) {}

void FrozenWeights::assign(const PackedWeights& packed) {
  unit_ = packed.unit();
  bucket_count_ = static_cast<uint32_t>(is_budgeted_ ? budgeted_buckets(packed.size())
                                                     : roomy_buckets(packed.size()));
  if (pages_.size() < bucket_count_ * sizeof(Bucket))
    pages_ = Pages(bucket_count_ * sizeof(Bucket));
  const std::span buckets(reinterpret_cast<Bucket*>(pages_.data()), bucket_count_);
  Bucket empty{};
  empty.tags.fill(UINT16_MAX);
  std::ranges::fill(buckets, empty);

  std::vector<std::pair<Key, int16_t>> left_over;
  size_t previous = 0;
  size_t lane = 0;
  packed.for_each_value([&](Key key, int16_t value) {
    const size_t index = place_of(key) >> 32;
    lane *= size_t{index == std::exchange(previous, index)};
    if (lane == kLanes) {
      left_over.emplace_back(key, value);
      return;
    }
    buckets[index].tags[lane] = static_cast<uint16_t>(place_of(key) >> 16);
    buckets[index].values[lane++] = value;
  });
  overflow_ = OrderedTable<int32_t>(overflow_slots(left_over.size()));
  for (const auto& [key, value] : left_over) overflow_.append(key, value);
}

size_t FrozenWeights::bytes_for(size_t weights) {
  const size_t left_over = weights / 32;  // About twice what chance gives at this load.
  return Pages::resident_for(budgeted_buckets(weights) * sizeof(Bucket)) + 16 * left_over +
         Pages::resident_for(OrderedTable<int32_t>::bytes_for(overflow_slots(left_over)));
}

}  // namespace arcmix
