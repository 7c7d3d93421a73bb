// What a template can ask about a word, and which columns that takes.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/names.h"

namespace arcmix {

/// The version of everything between a word's text and a feature's key. A model stores it, and a
/// change to any hash needs a new one, with the old kept for old models.
constexpr uint64_t kHashingVersion = 1;

// clang-format off
enum class Attribute : uint8_t {
  kForm, kCased, kShape, kPrefix1, kPrefix2, kPrefix3, kPrefix4,
  kSuffix1, kSuffix2, kSuffix3, kSuffix4, kSuffix5, kLemma, kStem,
  kSeen, kStemSeen, kBase, kCluster1, kCluster2, kGuess1, kGuess2, kGuessed,
  kTag, kCoarse, kUpos, kXpos, kFeats, kCase, kNumber, kGender, kPerson, kVerbForm, kFeat,
  kOpener, kCloser, kRival,
};
constexpr std::array<std::string_view, 36> kAttributeNames{
  "form", "cased", "shape", "prefix1", "prefix2", "prefix3", "prefix4",
  "suffix1", "suffix2", "suffix3", "suffix4", "suffix5", "lemma", "stem",
  "seen", "stemseen", "base", "cluster1", "cluster2", "guess1", "guess2", "guessed",
  "tag", "coarse", "upos", "xpos", "feats", "case", "number", "gender", "person", "verbform", "feat",
  "opener", "closer", "rival",
};
// clang-format on

constexpr bool comes_from_tags(Attribute attribute) { return attribute >= Attribute::kTag; }
constexpr bool comes_from_lexicon(Attribute attribute) {
  return attribute >= Attribute::kSeen && attribute <= Attribute::kBase;
}
constexpr bool comes_from_vectors(Attribute attribute) {
  return attribute >= Attribute::kCluster1 && attribute <= Attribute::kGuessed;
}
constexpr bool needs_tagger(Attribute attribute) {
  return attribute == Attribute::kRival ||
         (attribute >= Attribute::kGuess1 && attribute <= Attribute::kGuessed);
}

enum Column : uint8_t { kLemmaColumn, kUposColumn, kXposColumn, kFeatsColumn };
constexpr std::array<std::string_view, 4> kColumnNames{"LEMMA", "UPOS", "XPOS", "FEATS"};
using ColumnSet = std::bitset<kColumnNames.size()>;

std::vector<std::string_view> names_of(ColumnSet columns);

/// What the training data offered, which fixes the meaning of `stem`, `tag` and `coarse`.
struct TagSchema {
  ColumnSet columns;
  /// XPOS is a small tag set, or the only one. If not, UPOS with some features stands in for it.
  bool xpos_is_tag = false;

  bool has_tags() const { return columns[kUposColumn] || columns[kXposColumn]; }

  /// The columns that an attribute is made from; nothing if the data lacks them.
  std::optional<ColumnSet> sources_of(Attribute attribute) const;
};

}  // namespace arcmix
