#pragma once

#include "format/encoded_corpus.h"
#include "format/excerpts.h"

namespace arcmix {

/// Encodes some sentences by themselves and without their spacing, so that threads and ranks can
/// share the work of a corpus.
class PartEncoder {
 public:
  /// The sentence must have words and no cycle.
  void add(const TextSentence& sentence, Arena& arena);
  /// For `CorpusWriter::add_part`, which is all that reads them.
  std::string bytes() const;

 private:
  SummaryBuilder builder_;
  std::string records_;
};

/// Writes an encoded corpus, either from sentences or from parts.
class CorpusWriter {
 public:
  /// Says whether to store the sentence at a position. The summary covers the others too.
  using Keep = std::function<bool(uint64_t position)>;

  /// The file must outlive it.
  explicit CorpusWriter(
      const File& file, Keep keep = [](uint64_t) { return true; });
  CorpusWriter(const CorpusWriter&) = delete;
  CorpusWriter& operator=(const CorpusWriter&) = delete;

  /// The sentence must have words and no cycle.
  void add(const TextSentence& sentence);
  /// The corpus does not depend on how its sentences were cut into parts. `place` is for an error.
  void add_part(std::string_view bytes, const std::string& place);
  void finish();

  const CorpusSummary& summary() const { return builder_.summary(); }

 private:
  class Appender {
   public:
    Appender(const File& file, uint64_t offset) : file_(file), flushed_(offset) {}

    void append(std::string_view bytes);
    void flush();
    uint64_t offset() const { return flushed_ + buffer_.size(); }

   private:
    const File& file_;
    uint64_t flushed_;
    std::string buffer_;
  };

  void note_record(uint64_t words);
  void store(std::string_view whole, size_t words_bytes, uint32_t words);

  const File& file_;
  Keep keep_;
  File index_file_ = File::scratch();
  Appender index_;
  Appender body_;
  SummaryBuilder builder_;
  ExcerptQueue queue_;
  Arena arena_;
  std::string record_;
  uint64_t stored_ = 0;
};

}  // namespace arcmix
