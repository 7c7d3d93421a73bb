#pragma once

#include <tsl/robin_map.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.h"
#include "doc/inventory.h"
#include "io/tables/sentence.h"

namespace arcmix {

/// Forms and lemmas are hashed and need no vocabulary. The sets that do are bounded by these.
constexpr size_t kMaxLabels = 1000;
constexpr size_t kMaxAnalyses = 65535;
constexpr size_t kMaxNameBytes = 1024;

/// The most that `--max-length` can be.
constexpr uint32_t kLongestParse = 1000;

/// What training needs to know about a corpus before it looks at any sentence.
struct CorpusSummary {
  uint64_t sentences_up_to(uint32_t length) const;
  uint64_t words_up_to(uint32_t length) const;
  uint32_t longest_up_to(uint32_t length) const;
  uint64_t arcs() const { return words - missing_heads; }

  Format format = Format::kConllU;  // Of the first file.
  uint64_t fingerprint = 0;         // Of every word and annotation, in order.
  uint64_t sentences = 0;
  uint64_t words = 0;
  uint64_t longest = 0;
  uint64_t largest_record = 0;        // A sentence's bytes in an encoded corpus; 0 if not known.
  uint64_t sentences_with_trees = 0;  // Whole ones.
  uint64_t missing_heads = 0;         // 0 for an encoded corpus of version 1.
  uint64_t crossing_arcs = 0;         // Estimated, in a partial tree.
  uint64_t untokenised_words = 0;
  uint64_t sentences_with_spacing = 0;
  uint64_t spacing_fingerprint = 0;  // 0 for an encoded corpus of version 1, which kept none.
  std::vector<uint64_t> sentences_by_length = std::vector<uint64_t>(kLongestParse + 1);
  std::vector<Analysis> analyses;  // In order of first use, like the labels.
  std::vector<Label> labels;       // The empty name stands for words with no label.
};

/// A word's places in the summary's lists.
struct WordIds {
  uint16_t analysis;
  uint16_t label;
};

/// Builds a summary sentence by sentence, in bounded memory.
class SummaryBuilder {
 public:
  /// `sentence` may have no cycle. Throws when a set outgrows its limit.
  std::span<const WordIds> add(const TextSentence& sentence, Arena& arena);

  // The steps of `add` that depend on the order of the sentences, for one who has counted the rest.
  // `place` says where a sentence is, for an error.
  using Place = std::function<std::string()>;
  void add_length(uint64_t words);
  uint16_t analysis_id(std::string_view upos, std::string_view xpos, std::string_view feats,
                       const Place& place);
  uint16_t label_id(std::string_view name, const Place& place);

  CorpusSummary& summary() { return summary_; }
  const CorpusSummary& summary() const { return summary_; }

 private:
  CorpusSummary summary_;
  tsl::robin_map<uint64_t, uint16_t> analysis_ids_;  // By hash, so that a look-up builds no string.
  tsl::robin_map<uint64_t, uint16_t> label_ids_;
};

}  // namespace arcmix
