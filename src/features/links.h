// What a template can ask about a pair of words.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "features/words.h"

namespace arcmix {

// clang-format off
enum class Link : uint8_t {
  kDir, kDist, kGrandparentDir, kVerbs, kPunctuation, kConjunctions, kHeadTwins, kDependentTwins,
  kAgreeCase, kAgreeNumber, kAgreeGender, kAgreePerson,
};
constexpr std::array<std::string_view, 12> kLinkNames{
  "dir", "dist", "gdir", "verbs", "puncts", "conjs", "htwins", "dtwins",
  "agree.case", "agree.number", "agree.gender", "agree.person",
};
// clang-format on

/// Links that are worked out together share one small number, the group's state. A part's key then
/// takes one stored row per group, however many links the templates use.
enum class LinkGroup : uint8_t { kPlace, kGrandparent, kCounts, kTwins, kAgreement };

constexpr uint32_t kSides = 2;
/// The longest distance in each class. Longer ones have a class of their own.
constexpr std::array<uint8_t, 11> kDistanceClassEnds{0, 1, 2, 3, 4, 5, 7, 10, 15, 24, 40};
constexpr uint32_t kPlaces = kSides * (kDistanceClassEnds.size() + 1);
/// Before or after the head, and before or after the dependent.
constexpr uint32_t kGrandparentPlaces = kSides * kSides;

/// The other links have three answers each: none, one or more; or unknown, the same or different.
constexpr uint32_t kAnswers = 3;
constexpr uint32_t states_of(size_t links) {
  return links == 0 ? 1 : kAnswers * states_of(links - 1);
}

/// By LinkGroup.
constexpr std::array<uint32_t, 5> kGroupStates{kPlaces, kGrandparentPlaces, states_of(3),
                                               states_of(2), states_of(kAgreeing.size())};

/// A link's value is `state / divisor % values`.
struct LinkDigit {
  LinkGroup group;
  uint32_t divisor;
  uint32_t values;
};
constexpr std::array<LinkDigit, kLinkNames.size()> kLinkDigits{{
    {LinkGroup::kPlace, 1, kSides},
    {LinkGroup::kPlace, 1, kPlaces},
    {LinkGroup::kGrandparent, 1, kGrandparentPlaces},
    {LinkGroup::kCounts, states_of(0), kAnswers},
    {LinkGroup::kCounts, states_of(1), kAnswers},
    {LinkGroup::kCounts, states_of(2), kAnswers},
    {LinkGroup::kTwins, states_of(0), kAnswers},
    {LinkGroup::kTwins, states_of(1), kAnswers},
    {LinkGroup::kAgreement, states_of(0), kAnswers},
    {LinkGroup::kAgreement, states_of(1), kAnswers},
    {LinkGroup::kAgreement, states_of(2), kAnswers},
    {LinkGroup::kAgreement, states_of(3), kAnswers},
}};

/// The direction, and the class of the distance.
inline uint32_t place_state(bool rightwards, size_t distance) {
  static constexpr auto kClasses = [] {
    std::array<uint8_t, kDistanceClassEnds.back() + 2> classes{};
    for (size_t length = 0; length < classes.size(); ++length) {
      classes[length] =
          std::ranges::lower_bound(kDistanceClassEnds, length) - kDistanceClassEnds.begin();
    }
    return classes;
  }();
  return kSides * kClasses[std::min(distance, kClasses.size() - 1)] + (rightwards ? 1 : 0);
}

/// For case, number, gender and person: unknown, the same or different.
inline uint32_t agreement_state(const WordHashes& a, const WordHashes& b) {
  // For each set of the four, the state in which its members' digits are 1.
  static constexpr auto kDigits = [] {
    std::array<uint8_t, 1U << kAgreeing.size()> digits{};
    for (unsigned set = 1; set < digits.size(); ++set) {
      digits[set] = digits[set & (set - 1)] + states_of(std::countr_zero(set));
    }
    return digits;
  }();
  uint32_t different = 0;
  for (size_t i = kAgreeing.size(); i-- > 0;) {
    different = 2 * different + uint32_t{a[kAgreeing[i]] != b[kAgreeing[i]]};
  }
  const uint32_t known = a.agreeing & b.agreeing;
  return kDigits[known] + kDigits[known & different];
}

/// Answers in constant time what lies strictly between two positions, given in ascending order.
class Gaps {
 public:
  Gaps(const Words& words, Arena& arena);

  /// Verbs, punctuation and conjunctions, each as none, one or more.
  uint32_t counts_state(size_t left, size_t right) const {
    // All fields at once: adding k less than the top bit carries into it for a count of k or more.
    constexpr uint64_t kOnes = UINT64_MAX / UINT16_MAX;
    constexpr int kTopBit = kCountBits - 1;
    const uint64_t counts = running_counts_[right - 1] - running_counts_[left];
    const auto at_least = [&](uint64_t k) {
      return (counts + ((1U << kTopBit) - k) * kOnes) >> kTopBit & kOnes;
    };
    // The product's top field is the sum of the upper three fields, each times its digit's worth.
    constexpr uint64_t kWorths =
        uint64_t{states_of(0)} << 2 * kCountBits | states_of(1) << kCountBits | states_of(2);
    return static_cast<uint32_t>((at_least(1) + at_least(2)) * kWorths >> 3 * kCountBits);
  }

  /// Words with the coarse tag of the head, and of the dependent, each as none, one or more.
  uint32_t twins_state(size_t head, size_t dependent) const {
    const auto [left, right] = std::minmax(head, dependent);
    const uint32_t after = next_twin_[left];
    const uint32_t before = previous_twin_[right];
    const uint32_t of_left = uint32_t{after < right} + uint32_t{next_twin_[after] < right};
    const uint32_t of_right = uint32_t{before > left} + uint32_t{previous_twin_[before] > left};
    return head < dependent ? of_left + kAnswers * of_right : of_right + kAnswers * of_left;
  }

  /// Calls `visit` once with each coarse tag.
  template <class Visit>
  void for_each_tag(size_t left, size_t right, Visit visit) const {
    if (right - left < 2) return;
    const size_t level = std::bit_width(right - left - 1) - 1;
    const uint64_t* sets = &tag_sets_[level * pitch_];
    for (uint64_t set = sets[left + 1] | sets[right - (size_t{1} << level)]; set != 0;
         set &= set - 1) {
      visit(tags_[std::countr_zero(set)]);
    }
  }

  /// The most coarse tags that one sentence tells apart.
  static constexpr size_t kMostTags = 64;

 private:
  static constexpr int kCountBits = 16;

  size_t pitch_;
  std::span<uint64_t> running_counts_;  // A field for each WordClass, up to and with each word.
  std::span<uint16_t> next_twin_;
  std::span<uint16_t> previous_twin_;
  std::span<uint32_t> tags_;
  std::span<uint64_t> tag_sets_;  // At level k, the tags of the 2^k words from each position on.
};

}  // namespace arcmix
