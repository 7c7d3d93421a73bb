#include "stages/tagger/category_columns.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stages/tagger/category_columns.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using CategoryTag = hn::CappedTag<int32_t, CategoryColumns::kBlock>;

void sum_pairs(const Weight* components, const int32_t* firsts, const int32_t* seconds,
               std::span<Weight> sums) {
  const CategoryTag tag;
  for (size_t i = 0; i < sums.size(); i += hn::Lanes(tag)) {
    const auto first = hn::GatherIndex(tag, components, hn::LoadU(tag, firsts + i));
    const auto second = hn::GatherIndex(tag, components, hn::LoadU(tag, seconds + i));
    hn::StoreU(hn::Add(first, second), tag, &sums[i]);
  }
}

int32_t first_best(std::span<const Weight> scores, const int32_t* groups, int32_t left_out) {
  const CategoryTag tag;
  const auto none = hn::Set(tag, CategoryColumns::kNone);
  auto best = hn::Set(tag, INT32_MIN);
  auto places = none;
  for (size_t i = 0; i < scores.size(); i += hn::Lanes(tag)) {
    const auto own = hn::LoadU(tag, &scores[i]);
    const auto group = hn::LoadU(tag, groups + i);
    const auto is_out = hn::Or(hn::Eq(group, none), hn::Eq(group, hn::Set(tag, left_out)));
    const auto wins = hn::AndNot(is_out, hn::Gt(own, best));
    best = hn::IfThenElse(wins, own, best);
    places = hn::IfThenElse(wins, hn::Iota(tag, static_cast<int32_t>(i)), places);
  }
  const auto is_best = hn::Eq(best, hn::MaxOfLanes(tag, best));
  return hn::GetLane(hn::MinOfLanes(tag, hn::IfThenElse(is_best, places, hn::Set(tag, INT32_MAX))));
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(sum_pairs);
HWY_EXPORT(first_best);

void CategoryColumns::add(uint16_t first, uint16_t second, int32_t group) {
  const size_t size = (count_ / kBlock + 1) * kBlock;
  firsts_.resize(size);
  seconds_.resize(size);
  numbers_.resize(size, kNone);
  groups_.resize(size, kNone);
  firsts_[count_] = first;
  seconds_[count_] = second;
  numbers_[count_] = count_;
  groups_[count_++] = group;
}

void CategoryColumns::score(std::span<const Weight> components,
                            std::span<Weight> categories) const {
  HWY_DYNAMIC_DISPATCH(sum_pairs)(components.data(), firsts_.data(), seconds_.data(), categories);
}

int32_t CategoryColumns::best_outside(std::span<const Weight> scores,
                                      std::span<const int32_t> groups, int32_t left_out) {
  return HWY_DYNAMIC_DISPATCH(first_best)(scores, groups.data(), left_out);
}

}  // namespace arcmix
#endif
