#pragma once

#include <array>
#include <span>
#include <string_view>
#include "doc/attributes.h"

namespace arcmix {

/// The `id` of tags or of a label that the model's lists do not have.
constexpr uint16_t kUnlisted = UINT16_MAX;

/// The kinds of word that templates count between a head and a dependent.
enum class WordClass : uint8_t { kOther, kVerb, kPunctuation, kConjunction };

inline constexpr std::array kAgreeing{Attribute::kCase, Attribute::kNumber, Attribute::kGender,
                                      Attribute::kPerson};

/// The most features of one word that are looked at.
constexpr size_t kMostFeats = 12;

/// A UPOS, an XPOS and FEATS together, with all that features ask of them.
struct Tags {
  /// The hashes come only from the columns in `schema`. The texts must outlive it.
  Tags(std::string_view upos_text, std::string_view xpos_text, std::string_view feats_text,
       const TagSchema& schema);

  uint32_t operator[](Attribute attribute) const {
    return hashes[index_of(attribute) - index_of(Attribute::kTag)];
  }
  std::span<const uint32_t> each_feat() const { return std::span(feat_hashes).first(feat_count); }
  /// Whether the two are the same in these columns of the schema.
  bool agrees_with(const Tags& other, ColumnSet columns) const {
    return (!columns[kUposColumn] || (*this)[Attribute::kUpos] == other[Attribute::kUpos]) &&
           (!columns[kXposColumn] || (*this)[Attribute::kXpos] == other[Attribute::kXpos]) &&
           (!columns[kFeatsColumn] || feats_as_written == other.feats_as_written);
  }

  std::string_view upos, xpos, feats;
  uint16_t id = kUnlisted;  // In the model's analyses.
  ColumnSet filled;         // Which of the three are not empty.

  /// By Attribute, from `tag` to `verbform`.
  std::array<uint32_t, index_of(Attribute::kFeat) - index_of(Attribute::kTag)> hashes{};
  std::array<uint32_t, kMostFeats> feat_hashes{};  // For each `Name=Value`.
  uint32_t feats_as_written = 0;                   // A hash in which their order counts.
  uint8_t feat_count = 0;
  uint8_t agreeing = 0;  // A bit for each of kAgreeing that it has.
  WordClass word_class = WordClass::kOther;
  bool is_auxiliary = false;
  bool is_linker = false;  // An adposition, a subordinator or a particle.
};

/// A dependency label. The empty name stands for none.
struct Relation {
  bool empty() const { return name.empty(); }

  std::string_view name;
  uint16_t id = kUnlisted;  // In the model's labels.
  bool is_root = false;     // By its name.
};

inline constexpr Relation kNoRelation{};

/// The text of the attribute `coarse`.
std::string_view coarse_name(std::string_view upos, std::string_view xpos, const TagSchema& schema);

}  // namespace arcmix
