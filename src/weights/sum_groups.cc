// The look-ups of both kinds of table: one loop that fetches ahead, and a probe for each.
#include "weights/frozen_weights.h"
#include "weights/weight_table.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "weights/sum_groups.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<Weight, WeightTable::kLanes>;
using Sum = hn::Vec<Tag>;

constexpr size_t kChunk = 1024;
/// Many keys are in the cache already, so it takes this many to keep the memory busy.
constexpr size_t kLead = 96;

/// A chunk of keys and those that follow it. Buckets are offsets in words, which need no shift.
struct Chunk {
  const Key* keys;
  std::array<uint32_t, kChunk + kLead> buckets;
  std::array<uint16_t, kChunk + kLead> tags;
};

template <class Table>
const typename Table::Bucket* bucket_at(const typename Table::Bucket* first, uint32_t offset) {
  return reinterpret_cast<const typename Table::Bucket*>(reinterpret_cast<const uint64_t*>(first) +
                                                         offset);
}

/// Adds the weight of the chunk's key number `i` to one lane of `sum`.
Sum probe(const WeightTable& /*table*/, const WeightTable::Bucket* bucket, const Chunk& chunk,
          size_t i, Sum sum) {
  const Key key = chunk.keys[i];
  while (HWY_UNLIKELY(key > bucket->keys.back())) ++bucket;
  const auto* keys = reinterpret_cast<const Weight*>(bucket->keys.data());
  for (size_t lane = 0; lane < WeightTable::kLanes; lane += hn::Lanes(Tag())) {
    const auto found = hn::Eq(hn::Load(Tag(), keys + lane), hn::Set(Tag(), key));
    sum = hn::Add(sum, hn::IfThenElseZero(found, hn::Load(Tag(), &bucket->values[lane])));
  }
  return sum;
}

Sum probe(const FrozenWeights& table, const FrozenWeights::Bucket* bucket, const Chunk& chunk,
          size_t i, Sum sum) {
  if (HWY_UNLIKELY(chunk.tags[i] > bucket->tags.back())) {
    const Sum value = hn::Set(Tag(), table.overflow_value(chunk.keys[i]));
    return hn::Add(sum, hn::IfThenElseZero(hn::FirstN(Tag(), 1), value));
  }
  const hn::Rebind<int16_t, Tag> narrow;
  const auto* tags = reinterpret_cast<const int16_t*>(bucket->tags.data());
  const auto tag = hn::Set(narrow, static_cast<int16_t>(chunk.tags[i]));
  for (size_t lane = 0; lane < FrozenWeights::kLanes; lane += hn::Lanes(Tag())) {
    const auto found = hn::Eq(hn::Load(narrow, tags + lane), tag);
    const auto values = hn::IfThenElseZero(found, hn::Load(narrow, &bucket->values[lane]));
    sum = hn::Add(sum, hn::PromoteTo(Tag(), values));
  }
  return sum;
}

template <class Table>
void add_each_group(const Table& table, std::span<const Key> keys, std::span<const uint32_t> ends,
                    std::span<Weight> sums) {
  constexpr uint32_t kWordsPerBucket = sizeof(typename Table::Bucket) / sizeof(uint64_t);
  const auto* first = table.buckets();
  Chunk chunk;
  size_t group = 0;
  Sum sum = hn::Zero(Tag());
  for (size_t start = 0; group < ends.size(); start += kChunk) {
    chunk.keys = keys.data() + start;
    const size_t known = std::min(chunk.buckets.size(), keys.size() - start);
    for (size_t i = 0; i < known; ++i) {
      const uint64_t place = table.place_of(chunk.keys[i]);
      chunk.buckets[i] = static_cast<uint32_t>(place >> 32) * kWordsPerBucket;
      chunk.tags[i] = static_cast<uint16_t>(static_cast<uint32_t>(place) >> 16);
    }
    std::fill_n(chunk.buckets.data() + known, std::min(kLead, chunk.buckets.size() - known), 0);
    for (size_t i = 0; start == 0 && i < std::min(kLead, known); ++i) {
      prefetch_line(bucket_at<Table>(first, chunk.buckets[i]));
    }
    for (size_t next = 0; group < ends.size(); ++group) {
      const size_t end = std::min(ends[group] - start, kChunk);
#pragma GCC unroll 2
      for (; next < end; ++next) {
        prefetch_line(bucket_at<Table>(first, chunk.buckets[next + kLead]));
        sum = probe(table, bucket_at<Table>(first, chunk.buckets[next]), chunk, next, sum);
      }
      if (ends[group] > start + kChunk) break;
      // At most one lane matches each key, so the lanes need adding up only once a group.
      const hn::RebindToUnsigned<Tag> wrapping;
      const uint32_t total = hn::GetLane(hn::SumOfLanes(wrapping, hn::BitCast(wrapping, sum)));
      sums[group] = static_cast<Weight>(total + sums[group]);
      sum = hn::Zero(Tag());
    }
  }
}

}  // namespace

void add_live(const WeightTable& table, std::span<const Key> keys, std::span<const uint32_t> ends,
              std::span<Weight> sums) {
  add_each_group(table, keys, ends, sums);
}

void add_frozen(const FrozenWeights& table, std::span<const Key> keys,
                std::span<const uint32_t> ends, std::span<Weight> sums) {
  add_each_group(table, keys, ends, sums);
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(add_live);
HWY_EXPORT(add_frozen);

void WeightTable::sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                             std::span<Weight> sums) const {
  std::ranges::fill(sums, 0);
  add_groups(keys, ends, sums);
}

void WeightTable::add_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                             std::span<Weight> sums) const {
  HWY_DYNAMIC_DISPATCH(add_live)(*this, keys, ends, sums);
}

void FrozenWeights::sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                               std::span<Weight> sums) const {
  std::ranges::fill(sums, 0);
  if (bucket_count_ == 0) return;
  HWY_DYNAMIC_DISPATCH(add_frozen)(*this, keys, ends, sums);
  for (Weight& sum : sums) sum = static_cast<Weight>(int64_t{sum} * unit_);
}

}  // namespace arcmix
#endif
