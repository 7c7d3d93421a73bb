// The encoded corpus: a record per sentence, an index, and the summary. docs/binary-files.md has
// more.
#pragma once

#include <functional>
#include <span>

#include "base/archive.h"
#include "format/summary.h"
#include "io/tables/reader.h"

namespace arcmix {

struct EncodeOptions {
  /// Whether to store the sentence at a position. The summary covers the others too.
  std::function<bool(uint64_t)> keep = [](uint64_t) { return true; };
  /// Called after each sentence.
  std::function<void(const CorpusSummary&)> on_progress = [](const CorpusSummary&) {};
  /// Without it, only the sentences' tokens are read.
  bool with_spacing = true;
};

/// Gives a sentence with words and no cycle, or false at the end.
using NextSentence = std::function<bool(TextSentence&)>;

void encode_corpus(const NextSentence& next, const File& file, const EncodeOptions& options = {});

struct EncodedSentence {
  std::span<Row> tokens;
  std::string_view spacing{};  // For `read_excerpt`; empty if the treebank does not show it.
};

/// Reads single sentences by position. It holds nothing in memory but the summary.
class EncodedCorpus {
 public:
  /// A sentence's line in the index.
  struct Entry {
    uint64_t offset;
    uint32_t bytes;
    uint32_t words;
    uint64_t checksum;
  };

  explicit EncodedCorpus(File file);

  const CorpusSummary& summary() const { return summary_; }
  const std::string& name() const { return file_.name(); }

  Entry entry(uint64_t position) const;

  /// Throws if the record is damaged. The tokens live in `arena` and in the summary.
  EncodedSentence read(uint64_t position, Arena& arena) const;

 private:
  [[noreturn]] void fail_damaged(uint64_t position) const;

  File file_;
  CorpusSummary summary_;
  uint64_t index_offset_ = 0;
};

}  // namespace arcmix
