#include "features/part_rows.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/part_rows.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kMostLanes = 16;
using Tag = hn::CappedTag<int32_t, kMostLanes>;
using Numbers = hn::Vec<Tag>;
using Truths = hn::Mask<Tag>;

constexpr auto kPlacesByDistance = [] {
  std::array<uint32_t, kDistanceClassEnds.back() + 2> places{};
  for (size_t length = 0; length < places.size(); ++length)
    places[length] = place_state(false, length);
  return places;
}();

Numbers all(size_t number) { return hn::Set(Tag(), static_cast<int32_t>(number)); }
Numbers where(Truths truths, size_t number) { return hn::IfThenElseZero(truths, all(number)); }
Numbers look_up(const uint32_t* list, Numbers places) {
  return hn::GatherIndex(Tag(), reinterpret_cast<const int32_t*>(list), places);
}
template <int kFirst, int kBits>
Numbers bits_of(Numbers numbers) {
  return hn::And(hn::ShiftRight<kFirst>(numbers), all((1U << kBits) - 1));
}
/// A state from its lowest digit and the rest.
Numbers with_digit(Numbers digit, Numbers rest) {
  static_assert(kAnswers == 3);
  return hn::Add(hn::Add(digit, rest), hn::Add(rest, rest));
}

/// A part in each lane.
class PartLanes {
 public:
  /// `parts` has as many as there are lanes.
  PartLanes(const Part* parts, const Gaps& gaps, size_t absent) : gaps_(gaps) {
    static_assert(sizeof(Part) == 3 * sizeof(int32_t) &&
                  std::endian::native == std::endian::little);
    Numbers first;
    Numbers second;
    Numbers third;
    hn::LoadInterleaved3(Tag(), reinterpret_cast<const int32_t*>(parts), first, second, third);
    head_ = bits_of<0, 16>(first);
    dependent_ = bits_of<16, 16>(first);
    sibling_ = bits_of<0, 16>(second);
    grandparent_ = bits_of<16, 16>(second);
    third_ = bits_of<0, 16>(third);
    rightwards_ = bits_of<16, 16>(third);
    // Links tie the dependent to its inner sibling if the part has one, and else to its head.
    const Numbers partner = hn::IfThenElse(hn::Eq(sibling_, all(absent)), head_, sibling_);
    stops_ = hn::Eq(dependent_, all(absent));
    left_ = hn::Min(partner, dependent_);
    right_ = hn::Max(partner, dependent_);
  }

  Numbers word_in(Role role) const {
    if (role == Role::kHead) return head_;
    if (role == Role::kDependent) return dependent_;
    if (role == Role::kSibling) return sibling_;
    return role == Role::kGrandparent ? grandparent_ : third_;
  }

  Numbers state_of(LinkGroup group) const {
    if (group == LinkGroup::kPlace) return place();
    if (group == LinkGroup::kGrandparent) return grandparent();
    return hn::IfThenZeroElse(stops_, group == LinkGroup::kCounts  ? counts()
                                      : group == LinkGroup::kTwins ? twins()
                                                                   : agreement());
  }

 private:
  Numbers place() const {
    const Numbers distance = hn::IfThenZeroElse(stops_, hn::Sub(right_, left_));
    const Numbers capped = hn::Min(distance, all(kPlacesByDistance.size() - 1));
    return hn::Add(look_up(kPlacesByDistance.data(), capped), rightwards_);
  }

  Numbers grandparent() const {
    return hn::Add(where(hn::Lt(grandparent_, head_), 1),
                   where(hn::Lt(grandparent_, hn::IfThenElse(stops_, head_, dependent_)), kSides));
  }

  /// Verbs, punctuation and conjunctions between the two, each as none, one or more.
  Numbers counts() const {
    constexpr int kBits = Gaps::kCountBits;
    const Numbers last_between = hn::Max(hn::Sub(right_, all(1)), left_);
    const Numbers between = hn::Sub(look_up(gaps_.running_counts(), last_between),
                                    look_up(gaps_.running_counts(), left_));
    const Numbers more = all(kAnswers - 1);
    return with_digit(hn::Min(bits_of<0, kBits>(between), more),
                      with_digit(hn::Min(bits_of<kBits, kBits>(between), more),
                                 hn::Min(bits_of<2 * kBits, kBits>(between), more)));
  }

  /// The same for words with the coarse tag of the dependent's partner, and with its own.
  Numbers twins() const {
    const Numbers later = look_up(gaps_.later_twins(), left_);
    const Numbers earlier = look_up(gaps_.earlier_twins(), right_);
    const Numbers of_left = hn::Add(where(hn::Lt(bits_of<0, 16>(later), right_), 1),
                                    where(hn::Lt(bits_of<16, 16>(later), right_), 1));
    const Numbers of_right = hn::Add(where(hn::Gt(bits_of<0, 16>(earlier), left_), 1),
                                     where(hn::Gt(bits_of<16, 16>(earlier), left_), 1));
    return hn::IfThenElse(hn::Eq(dependent_, right_), with_digit(of_left, of_right),
                          with_digit(of_right, of_left));
  }

  /// As `agreement_state`.
  Numbers agreement() const {
    const Numbers left = look_up(gaps_.agreeing(), left_);
    const Numbers right = look_up(gaps_.agreeing(), right_);
    return with_digit(agrees<0>(left, right),
                      with_digit(agrees<1>(left, right),
                                 with_digit(agrees<2>(left, right), agrees<3>(left, right))));
  }

  template <int kByte>
  static Numbers agrees(Numbers left, Numbers right) {
    const Numbers a = bits_of<8 * kByte, 8>(left);
    const Numbers b = bits_of<8 * kByte, 8>(right);
    return hn::IfThenZeroElse(hn::Eq(hn::Min(a, b), all(0)),
                              hn::IfThenElse(hn::Eq(a, b), all(1), all(2)));
  }

  const Gaps& gaps_;
  Numbers head_, dependent_, sibling_, grandparent_, third_, rightwards_;
  Numbers left_, right_;
  Truths stops_;
};

}  // namespace

std::span<const uint32_t> pick_in_lanes(const KeyLayout& layout, const Gaps& gaps, size_t absent,
                                        std::span<const Part> parts, Arena& arena) {
  const size_t length = hwy::RoundUpTo(parts.size(), hn::Lanes(Tag()));
  const auto offsets =
      arena.allocate<uint32_t>((layout.roles.size() + layout.groups.size()) * length);
  std::array<Part, kMostLanes> last{};
  const Numbers width = all(layout.width);
  for (size_t first = 0; first < length; first += hn::Lanes(Tag())) {
    const bool is_whole = first + hn::Lanes(Tag()) <= parts.size();
    if (!is_whole) std::ranges::copy(parts.subspan(first), last.begin());
    const PartLanes lanes(is_whole ? &parts[first] : last.data(), gaps, absent);
    size_t at = first;
    const auto put = [&](Numbers rows) HWY_ATTR {
      hn::StoreU(hn::Mul(rows, width), Tag(), reinterpret_cast<int32_t*>(&offsets[at]));
      at += length;
    };
    for (const KeyLayout::RoleInputs& inputs : layout.roles) put(lanes.word_in(inputs.role));
    for (const KeyLayout::GroupRows& group : layout.groups) put(lanes.state_of(group.group));
  }
  return offsets;
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(pick_in_lanes);

std::span<const uint32_t> pick_rows(const KeyLayout& layout, const Gaps& gaps, size_t absent,
                                    std::span<const Part> parts, Arena& arena) {
  return HWY_DYNAMIC_DISPATCH(pick_in_lanes)(layout, gaps, absent, parts, arena);
}

}  // namespace arcmix
#endif
