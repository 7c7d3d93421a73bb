#pragma once

#include <span>

#include "base/arena.h"
#include "corpus/sentence.h"
#include "features/attributes.h"

namespace arcmix {

/// The kinds of word that templates count between a head and a dependent.
enum class WordClass : uint8_t { kOther, kVerb, kPunctuation, kConjunction };

inline constexpr std::array kAgreeing{Attribute::kCase, Attribute::kNumber, Attribute::kGender,
                                      Attribute::kPerson};

/// A word as features see it: a hash for each attribute, 0 where it has none.
struct WordHashes {
  uint32_t operator[](Attribute attribute) const { return values[index_of(attribute)]; }
  uint32_t& operator[](Attribute attribute) { return values[index_of(attribute)]; }

  /// Sets everything that comes from the tag columns, reading only those in `schema`.
  void set_tags(const Token& token, const TagSchema& schema, std::span<uint32_t> feat_storage);
  void copy_tags(const WordHashes& other);

  std::array<uint32_t, kAttributeNames.size()> values{};
  WordClass word_class = WordClass::kOther;
  uint8_t agreeing = 0;             // A bit for each of kAgreeing that it has.
  std::span<const uint32_t> feats;  // A hash for each `Name=Value`.
};

/// The characters that `form` is a hash of. They last until the thread next looks at a word.
std::span<const int32_t> folded(std::string_view form);
/// The value of the attribute `cased`.
uint32_t cased_hash(std::string_view form);

/// The attribute `coarse`, and its value.
std::string_view coarse_name(std::string_view upos, std::string_view xpos, const TagSchema& schema);
uint32_t coarse_tag(const Token& token, const TagSchema& schema);

/// The most features of one word that are looked at.
constexpr size_t kMostFeats = 12;

/// A sentence's words by position, with the root at 0 and markers beyond both ends.
class Words {
 public:
  /// How far from its word a template may look.
  static constexpr int kReach = 3;

  /// Attributes of the form that are not `wanted` stay 0.
  Words(std::span<const Token> tokens, const TagSchema& schema, AttributeSet wanted, Arena& arena);

  size_t size() const { return size_; }
  const WordHashes& operator[](ptrdiff_t position) const { return words_[position + kReach]; }
  WordHashes& operator[](ptrdiff_t position) { return words_[position + kReach]; }

  /// Makes each word, with a chance of `percent`, look like one that was never seen.
  void drop_forms(uint32_t percent, uint64_t seed);

  /// The position that stands for a word that is not there, such as a first child's sibling.
  size_t absent() const { return size_ + size_t{2} * kReach + 1; }

 private:
  size_t size_;
  std::span<WordHashes> words_;
};

}  // namespace arcmix
