#pragma once

#include <cstdint>
#include <span>

namespace arcmix {

/// A probability in thousandths. Only what the input gave is certain.
using Probability = uint16_t;
constexpr Probability kCertain = 1000;
constexpr Probability kNoProbability = UINT16_MAX;

struct WordProbabilities {
  bool operator==(const WordProbabilities&) const = default;

  Probability head = kNoProbability;
  Probability label = kNoProbability;
};

struct Confidence {
  std::span<const WordProbabilities> words{};  // Empty if there is none.
  Probability sentence = kNoProbability;       // That an average word has the right head and label.
};

/// The columns of a sentence that have changed since it was read, and so are written anew.
struct Rewrite {
  bool tags = false;
  bool tree = false;
  bool lemmas = false;
  /// The tree is the input's own, whole and unchanged, so what goes with it still holds.
  bool keeps_enhanced = false;
  Confidence confidence{};  // Replaces any that the sentence had. Its layout must have a place.
};

}  // namespace arcmix
