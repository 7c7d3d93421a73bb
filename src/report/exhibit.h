#pragma once

#include "eval/tally.h"
#include "io/tables/confidence.h"

namespace arcmix {

/// A sentence as a report shows it: a system's parse with its confidence, and gold if there is any.
struct Exhibit {
  /// `sources` has the sentence that each of `parsed` was read from, or null.
  Exhibit(const TextSentence& named, std::span<const TextSentence* const> sources,
          std::span<const Row> parsed, std::span<const Row> right = {},
          Convention scored_by = Convention::kUd, std::string_view split = {});

  /// Its `sent_id`, or else the system's; empty without either.
  std::string_view id() const;
  /// The scored words with a wrong head or label.
  size_t errors() const;

  const TextSentence& sentence;          // The gold one, if there is gold.
  const TextSentence* source = nullptr;  // The system's for its first word that has one.
  std::span<const Row> system;
  std::span<const Row> gold;
  Convention convention;
  std::string_view own_split;                    // See SystemView.
  std::vector<WordProbabilities> probabilities;  // Empty if no word has any.
  Probability confidence = kNoProbability;  // From its comment, or else the mean of its heads'.
};

}  // namespace arcmix
