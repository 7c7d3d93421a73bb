#include "weights/weight_table.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "weights/weight_table.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void sum_groups(const WeightTable& table, std::span<const Key> keys, std::span<const uint32_t> ends,
                std::span<Weight> sums) {
  constexpr size_t kChunk = 512;
  constexpr size_t kPrefetchDistance = 32;
  const hn::CappedTag<uint32_t, WeightTable::kLanes> tag;
  const auto* lines = reinterpret_cast<const uint64_t*>(table.buckets());
  const auto bucket_at = [=](uint32_t offset) {
    return reinterpret_cast<const WeightTable::Bucket*>(lines + offset);
  };

  // Homes are worked out a chunk ahead, in a loop that vectorises, as offsets that need no shift.
  std::array<uint32_t, kChunk + kPrefetchDistance> homes{};
  const auto home_count = static_cast<uint32_t>(table.home_count());
  size_t group = 0;
  auto sum = hn::Zero(tag);
  for (size_t start = 0; group < ends.size(); start += kChunk) {
    const size_t known = std::min(homes.size(), keys.size() - start);
    const Key* chunk = keys.data() + start;
    for (size_t i = 0; i < known; ++i) {
      homes[i] = static_cast<uint32_t>((uint64_t{chunk[i]} * home_count) >> 32) * 8;
    }
    for (size_t i = 0; start == 0 && i < kPrefetchDistance; ++i) {
      __builtin_prefetch(bucket_at(homes[i]));
    }
    for (size_t next = 0; group < ends.size(); ++group) {
      for (const size_t end = std::min(ends[group] - start, kChunk); next < end; ++next) {
        __builtin_prefetch(bucket_at(homes[next + kPrefetchDistance]));
        const Key key = chunk[next];
        const WeightTable::Bucket* bucket = bucket_at(homes[next]);
        while (HWY_UNLIKELY(key > bucket->keys.back())) ++bucket;
        const auto* weights = reinterpret_cast<const uint32_t*>(bucket->values.data());
        for (size_t lane = 0; lane < WeightTable::kLanes; lane += hn::Lanes(tag)) {
          const auto found = hn::Eq(hn::Load(tag, &bucket->keys[lane]), hn::Set(tag, key));
          sum = hn::Add(sum, hn::IfThenElseZero(found, hn::Load(tag, weights + lane)));
        }
      }
      if (ends[group] > start + kChunk) break;
      // At most one lane matches each key, so the lanes need adding up only once a group.
      sums[group] = static_cast<Weight>(hn::GetLane(hn::SumOfLanes(tag, sum)));
      sum = hn::Zero(tag);
    }
  }
}

void sum_dense_rows(std::span<const int16_t* const> rows, std::span<Weight> scores) {
  const hn::CappedTag<Weight, WeightTable::kLanes> tag;
  const hn::Rebind<int16_t, decltype(tag)> narrow;
  const size_t lanes = hn::Lanes(tag);
  const auto add = [&](auto sum, const int16_t* weights) HWY_ATTR {
    return hn::Add(sum, hn::PromoteTo(tag, hn::LoadU(narrow, weights)));
  };
  // Four sums at a time take a whole cache line from each row.
  for (size_t column = 0; column < scores.size(); column += 4 * lanes) {
    Weight* out = &scores[column];
    auto a = hn::LoadU(tag, out);
    auto b = hn::LoadU(tag, out + lanes);
    auto c = hn::LoadU(tag, out + 2 * lanes);
    auto d = hn::LoadU(tag, out + 3 * lanes);
    for (const int16_t* row : rows) {
      a = add(a, row + column);
      b = add(b, row + column + lanes);
      c = add(c, row + column + 2 * lanes);
      d = add(d, row + column + 3 * lanes);
    }
    hn::StoreU(a, tag, out);
    hn::StoreU(b, tag, out + lanes);
    hn::StoreU(c, tag, out + 2 * lanes);
    hn::StoreU(d, tag, out + 3 * lanes);
  }
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(sum_groups);
HWY_EXPORT(sum_dense_rows);

void WeightTable::sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                             std::span<Weight> sums) const {
  HWY_DYNAMIC_DISPATCH(sum_groups)(*this, keys, ends, sums);
}

WeightTable::Rows WeightTable::find_rows(std::span<const Key> features, size_t row_size,
                                         Arena& arena) const {
  const auto dense = arena.allocate<const int16_t*>(features.size());
  const auto sparse = arena.allocate<Key>(features.size());
  size_t dense_count = 0;
  size_t sparse_count = 0;
  for (const Key feature : features) {
    const Key first = class_key(feature, 0, row_size);
    const int16_t* row = dense_rows_ ? dense_rows_->find(first) : nullptr;
    dense[dense_count] = row;
    sparse[sparse_count] = first;
    dense_count += size_t{row != nullptr};
    sparse_count += size_t{row == nullptr};
  }
  for (const Key first : sparse.first(sparse_count)) {
    __builtin_prefetch(buckets() + home(first));
    __builtin_prefetch(buckets() + home(first) + 1);  // Rows crowd each other out of their homes.
  }
  for (const int16_t* row : dense.first(dense_count)) {
    for (size_t column = 0; column < row_size; column += kDenseBlock)
      __builtin_prefetch(row + column);
  }
  return {dense.first(dense_count), sparse.first(sparse_count)};
}

void WeightTable::add_rows(const Rows& rows, std::span<Weight> scores) const {
  if (!rows.dense.empty()) HWY_DYNAMIC_DISPATCH(sum_dense_rows)(rows.dense, scores);
  for (const Key first : rows.sparse) add_sparse_row(first, scores);
}

void WeightTable::add_sparse_row(Key first, std::span<Weight> scores) const {
  auto* sums = reinterpret_cast<uint32_t*>(scores.data());
  const Key last = std::min<Key>(first + (scores.size() - 1), kNoKey - 1);
  for (size_t index = bucket_of(first), lane = lane_of(buckets()[index], first);;
       ++index, lane = 0) {
    const Bucket& bucket = buckets()[index];
    for (; lane < kLanes && bucket.keys[lane] <= last; ++lane) {
      sums[bucket.keys[lane] - first] += static_cast<uint32_t>(bucket.values[lane]);
    }
    if (lane < kLanes && index >= home(last)) return;
  }
}

}  // namespace arcmix
#endif
