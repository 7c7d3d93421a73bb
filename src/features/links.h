// What a template can ask about a pair of words.
#pragma once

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
constexpr std::array<uint32_t, 5> kGroupStates{24, 4, 27, 9, 81};

/// A link's value is `state / divisor % values`.
struct LinkDigit {
  LinkGroup group;
  uint32_t divisor;
  uint32_t values;
};
constexpr std::array<LinkDigit, kLinkNames.size()> kLinkDigits{{
    {LinkGroup::kPlace, 1, 2},
    {LinkGroup::kPlace, 1, 24},
    {LinkGroup::kGrandparent, 1, 4},
    {LinkGroup::kCounts, 1, 3},
    {LinkGroup::kCounts, 3, 3},
    {LinkGroup::kCounts, 9, 3},
    {LinkGroup::kTwins, 1, 3},
    {LinkGroup::kTwins, 3, 3},
    {LinkGroup::kAgreement, 1, 3},
    {LinkGroup::kAgreement, 3, 3},
    {LinkGroup::kAgreement, 9, 3},
    {LinkGroup::kAgreement, 27, 3},
}};

/// The direction, and the distance in the classes 0 to 5, 6-7, 8-10, 11-15, 16-24, 25-40 and more.
inline uint32_t place_state(bool rightwards, size_t distance) {
  static constexpr std::string_view kClasses = "0123456677788888999999999::::::::::::::::;";
  return 2 * (kClasses[std::min(distance, kClasses.size() - 1)] - '0') + (rightwards ? 1 : 0);
}

/// For case, number, gender and person: unknown, the same or different.
inline uint32_t agreement_state(const WordHashes& a, const WordHashes& b) {
  // A set of the four, read as digits in base 3.
  static constexpr std::array<uint8_t, 16> kDigits{0,  1,  3,  4,  9,  10, 12, 13,
                                                   27, 28, 30, 31, 36, 37, 39, 40};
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
    // All four fields at once: adding 2^15 - k carries into the top bit of a count of k or more.
    constexpr uint64_t kOnes = 0x0001'0001'0001'0001;
    const uint64_t counts = running_counts_[right - 1] - running_counts_[left];
    const auto at_least = [&](uint64_t k) { return (counts + (0x8000 - k) * kOnes) >> 15 & kOnes; };
    // The product's top field is the sum of the upper three fields times 1, 3 and 9.
    return static_cast<uint32_t>((at_least(1) + at_least(2)) * 0x0000'0001'0003'0009 >> 48);
  }

  /// Words with the coarse tag of the head, and of the dependent, each as none, one or more.
  uint32_t twins_state(size_t head, size_t dependent) const {
    const auto [left, right] = std::minmax(head, dependent);
    const uint32_t after = next_twin_[left];
    const uint32_t before = previous_twin_[right];
    const uint32_t of_left = uint32_t{after < right} + uint32_t{next_twin_[after] < right};
    const uint32_t of_right = uint32_t{before > left} + uint32_t{previous_twin_[before] > left};
    return head < dependent ? of_left + 3 * of_right : of_right + 3 * of_left;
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
  size_t pitch_;
  std::span<uint64_t> running_counts_;  // 16 bits for each WordClass, up to and with each word.
  std::span<uint16_t> next_twin_;
  std::span<uint16_t> previous_twin_;
  std::span<uint32_t> tags_;
  std::span<uint64_t> tag_sets_;  // At level k, the tags of the 2^k words from each position on.
};

}  // namespace arcmix
