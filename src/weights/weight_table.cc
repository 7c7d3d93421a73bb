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
  constexpr size_t kPrefetchDistance = 32;
  const hn::CappedTag<uint32_t, WeightTable::kLanes> tag;
  const WeightTable::Bucket* buckets = table.buckets();
  const uint64_t homes = table.home_count();
  const auto home = [=](Key key) { return buckets + ((key * homes) >> 32); };

  for (const Key key : keys.first(std::min(kPrefetchDistance, keys.size()))) {
    __builtin_prefetch(home(key));
  }
  size_t next = 0;
  for (size_t group = 0; group < ends.size(); ++group) {
    // At most one lane matches each key, so the lanes need adding up only once a group.
    auto sum = hn::Zero(tag);
    for (const size_t end = ends[group]; next < end; ++next) {
      if (next + kPrefetchDistance < keys.size()) {
        __builtin_prefetch(home(keys[next + kPrefetchDistance]));
      }
      const Key key = keys[next];
      const WeightTable::Bucket* bucket = home(key);
      while (HWY_UNLIKELY(key > bucket->keys.back())) ++bucket;
      const auto* weights = reinterpret_cast<const uint32_t*>(bucket->values.data());
      for (size_t lane = 0; lane < WeightTable::kLanes; lane += hn::Lanes(tag)) {
        const auto found = hn::Eq(hn::Load(tag, &bucket->keys[lane]), hn::Set(tag, key));
        sum = hn::Add(sum, hn::IfThenElseZero(found, hn::Load(tag, weights + lane)));
      }
    }
    sums[group] = static_cast<Weight>(hn::GetLane(hn::SumOfLanes(tag, sum)));
  }
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(sum_groups);

void WeightTable::sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                             std::span<Weight> sums) const {
  HWY_DYNAMIC_DISPATCH(sum_groups)(*this, keys, ends, sums);
}

void WeightTable::sum_rows(std::span<const Key> features, std::span<Weight> scores) const {
  const auto mask = static_cast<Key>(scores.size() - 1);
  auto* sums = reinterpret_cast<uint32_t*>(scores.data());
  std::ranges::fill(scores, 0);
  for (const Key feature : features) prefetch(feature & ~mask);
  for (const Key feature : features) {
    const Key first = feature & ~mask;
    const Key last = feature | mask;
    const Bucket* last_home = buckets() + home(last);
    for (const Bucket* bucket = buckets() + home(first);; ++bucket) {
      if (bucket->keys.back() >= first) {
        for (size_t lane = 0; lane < kLanes; ++lane) {
          const Key key = bucket->keys[lane];
          const uint32_t in_row = (key & ~mask) == first ? ~0U : 0U;
          sums[key & mask] += static_cast<uint32_t>(bucket->values[lane]) & in_row;
        }
      }
      if (bucket >= last_home && bucket->keys.back() >= last) break;
    }
  }
}

}  // namespace arcmix
#endif
