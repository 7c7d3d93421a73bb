#include "weights/best_class.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "weights/best_class.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One pass finds the score and another its class, so that no step waits long for the last.
int32_t first_best(const Weight* scores, std::span<const int32_t> groups, int32_t left_out) {
  const hn::CappedTag<int32_t, kClassBlock> tag;
  const auto lowest = hn::Set(tag, INT32_MIN);
  const auto scores_at = [&](size_t i) HWY_ATTR {
    const auto group = hn::LoadU(tag, &groups[i]);
    const auto is_out =
        hn::Or(hn::Eq(group, hn::Set(tag, kNoClass)), hn::Eq(group, hn::Set(tag, left_out)));
    return hn::IfThenElse(is_out, lowest, hn::LoadU(tag, scores + i));
  };
  auto best = lowest;
  for (size_t i = 0; i < groups.size(); i += hn::Lanes(tag)) best = hn::Max(best, scores_at(i));
  best = hn::MaxOfLanes(tag, best);
  if (hn::GetLane(best) == INT32_MIN) return kNoClass;

  const auto none = hn::Set(tag, INT32_MAX);
  auto first = none;
  auto classes = hn::Iota(tag, 0);
  for (size_t i = 0; i < groups.size(); i += hn::Lanes(tag)) {
    first = hn::Min(first, hn::IfThenElse(hn::Eq(scores_at(i), best), classes, none));
    classes = hn::Add(classes, hn::Set(tag, static_cast<int32_t>(hn::Lanes(tag))));
  }
  return hn::GetLane(hn::MinOfLanes(tag, first));
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(first_best);

int32_t best_class(std::span<const Weight> scores, std::span<const int32_t> groups,
                   int32_t left_out) {
  return HWY_DYNAMIC_DISPATCH(first_best)(scores.data(), groups, left_out);
}

}  // namespace arcmix
#endif
