#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "arcmix/treebank.h"

namespace arcmix {

/// In percent. A score is missing if either side lacks what it needs, as LAS is without labels.
struct Scores {
  std::uint64_t words = 0;  ///< Those that the convention scores.
  std::optional<double> uas{};
  std::optional<double> las{};
  std::optional<double> label_accuracy{};
  std::optional<double> root_accuracy{};
  std::optional<double> sentence_uas{};  ///< Sentences with every head right.
  std::optional<double> tag_accuracy{};
};

/// Throws unless both sides have the same sentences and words, and gold has all its heads or none.
ARCMIX_API Scores score(const std::vector<Sentence>& gold, const std::vector<Sentence>& system,
                        Convention convention);

/// The same on just the words that have a gold head.
ARCMIX_API Scores score_partial(const std::vector<Sentence>& gold,
                                const std::vector<Sentence>& system, Convention convention);

}  // namespace arcmix
