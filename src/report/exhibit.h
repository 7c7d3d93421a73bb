#pragma once

#include "eval/tally.h"
#include "io/files/output.h"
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

enum class SentenceOrder : uint8_t { kInput, kLeastSure, kMostErrors };
constexpr std::array<std::string_view, 3> kSentenceOrderNames{"input", "least-sure", "most-errors"};

/// Pictures of the sentences that come first in an order. They wait in a scratch file, since any
/// later sentence may outrank them.
class Gallery {
 public:
  Gallery(SentenceOrder order, size_t room) : order_(order), room_(room) {}

  void add(const Exhibit& exhibit);

  /// Throws if there was no sentence, or none had what the order goes by.
  void require_order() const;

  /// `legend` is HTML.
  void write_to(Output& output, std::string_view legend) const;

 private:
  struct Picture {
    auto operator<=>(const Picture&) const = default;

    int64_t rank;
    uint64_t offset;  // Later sentences lie later, so this breaks ties.
    uint64_t bytes;
  };

  SentenceOrder order_;
  size_t room_;
  uint64_t sentences_ = 0;
  bool has_confidence_ = false;
  std::vector<Picture> kept_;  // A heap, with the first to go on top.
  File file_;
  uint64_t file_bytes_ = 0;
};

}  // namespace arcmix
