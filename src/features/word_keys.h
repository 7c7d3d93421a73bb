#pragma once

#include "features/key_layout.h"

namespace arcmix {

/// The words around one that is being tagged or labelled.
struct Surroundings {
  /// Only the word itself, which is all that a tagger has.
  Surroundings(const Words& words, size_t word) {
    positions.fill(static_cast<uint32_t>(words.absent()));
    (*this)[Role::kDependent] = static_cast<uint32_t>(word);
  }
  uint32_t& operator[](Role role) { return positions[index_of(role)]; }
  uint32_t operator[](Role role) const { return positions[index_of(role)]; }

  std::array<uint32_t, index_of(Role::kBetween)> positions;
  std::span<const uint32_t> children;
};

/// Makes the feature keys for a choice about one word.
class WordKeys {
 public:
  WordKeys(const TemplateSet& templates, Section section);

  std::span<Key> of(const Words& words, const Surroundings& around, Arena& arena) const;

 private:
  KeyLayout layout_;
  Projection projection_;  // Of the words in all of the layout's roles.
};

}  // namespace arcmix
