// The encoded corpus: a record per sentence, an index, and the summary. docs/binary-files.md has
// more.
#pragma once

#include <functional>
#include <span>

#include "base/archive.h"
#include "format/summary.h"
#include "io/tables/reader.h"

namespace arcmix {

class SectionWriter;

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

  /// Covers the index entry as well as the record.
  static uint64_t checksum_of(std::string_view record, uint64_t position, uint32_t words);
  static void write_summary(SectionWriter& out, const CorpusSummary& summary);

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
