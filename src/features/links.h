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
constexpr uint32_t place_state(bool rightwards, size_t distance) {
  uint32_t shorter_classes = 0;
  for (const size_t end : kDistanceClassEnds) shorter_classes += end < distance ? 1 : 0;
  return kSides * shorter_classes + (rightwards ? 1 : 0);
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

/// What the links between two words of a sentence are worked out from, in constant time. The lists
/// have a number for each position up to `Words::absent()`, so that vectors can read them.
class Gaps {
 public:
  static constexpr int kCountBits = 10;

  /// The sentence must have fewer than 2^kCountBits words.
  Gaps(const Words& words, Arena& arena);

  /// The verbs, punctuation and conjunctions up to and with each word, in kCountBits each.
  const uint32_t* running_counts() const { return running_counts_.data(); }
  /// The nearest later word with the same coarse tag in the low half, and the next in the high one.
  /// Where there is none, they are past the last word.
  const uint32_t* later_twins() const { return later_twins_.data(); }
  /// The same for earlier words, with 0 for none.
  const uint32_t* earlier_twins() const { return earlier_twins_.data(); }
  /// A byte for each of kAgreeing: 0 for no value, and else a number that equal values share.
  const uint32_t* agreeing() const { return agreeing_.data(); }

  /// Calls `visit` once with each coarse tag strictly between the two.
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
  void number_agreeing(const Words& words);

  size_t pitch_;
  std::span<uint32_t> running_counts_;
  std::span<uint32_t> later_twins_;
  std::span<uint32_t> earlier_twins_;
  std::span<uint32_t> agreeing_;
  std::span<uint32_t> tags_;
  std::span<uint64_t> tag_sets_;  // At level k, the tags of the 2^k words from each position on.
};

}  // namespace arcmix
