// The encoded corpus: a record per sentence, an index, and the summary.
// docs/internals/binary-files.md has more.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/archive.h"
#include "doc/doc.h"
#include "format/summary.h"
#include "io/tables/spacing.h"

namespace arcmix {

inline void put_number(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

inline void put_text(std::string& out, std::string_view text) {
  put_number(out, text.size());
  if (!text.empty()) out += text;
}

/// Reads a record. Once anything is out of bounds it gives zeros, and `sound` is false.
class RecordCursor {
 public:
  explicit RecordCursor(std::string_view record) : rest_(record) {}

  uint64_t number_below(uint64_t bound) {
    uint64_t number = 0;
    for (unsigned shift = 0; !rest_.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte >= 0x80) continue;
      if (number < bound) return number;
      break;
    }
    sound_ = false;
    return 0;
  }

  std::string_view text() {
    const uint64_t length = number_below(rest_.size());
    const std::string_view value = rest_.substr(0, length);
    rest_.remove_prefix(value.size());
    return value;
  }

  uint64_t number() { return number_below(UINT64_MAX); }

  std::string_view rest() const { return rest_; }
  bool sound() const { return sound_; }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

class SectionWriter;

struct EncodedSentence {
  std::span<Row> tokens;
  std::string_view spacing{};  // For `read_excerpt`; empty if the treebank does not show it.
};

// A rank holds only its own sentences, so a record's spacing has the tokens on either side of its
// sentence too. It is: the number of tokens before the sentence, and those tokens; the sentence's
// own; then tokens after it, up to the record's end. A neighbour is the gap that lies between it
// and the sentence's side, and its form. An own token is its words and its gap in one number, and
// its form if it has several words.
constexpr size_t kExcerptNeighbours = 4;
constexpr uint64_t kGapKinds = 3;

/// Decodes the `spacing` of a sentence with these `words`. The result has no tokens if that is
/// empty. Throws if it is damaged.
Excerpt read_excerpt(std::string_view spacing, std::span<const Token> words, Arena& arena);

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
  /// The same for as many sentences from `first` on as there is room for, in one read.
  void read_entries(uint64_t first, std::span<Entry> entries) const;

  /// Throws if the record is damaged. The tokens live in `arena` and in the summary.
  EncodedSentence read(uint64_t position, Arena& arena) const;

 private:
  [[noreturn]] void fail_damaged(uint64_t position) const;

  File file_;
  CorpusSummary summary_;
  uint64_t index_offset_ = 0;
};

// A corpus is written in two steps. Any thread of any rank encodes a batch of consecutive
// sentences, and one writer joins the batches in order.

/// A sentence as an encoder takes it. It must have words, and no cycle.
struct SentenceToEncode {
  std::span<Row> words;
  /// Gives the `file:line` of one of the words, for an error.
  std::function<std::string(const Row&)> locate;
  Format format = Format::kConllU;

  // The rest is its spacing, which is kept only if it has `tokens`.
  std::span<const SurfaceToken> tokens{};
  uint64_t file_number = 0;  // Sentences of different files are no neighbours.
  bool starts_paragraph = false;
  bool shows_spacing = false;
};

/// The numbers that a corpus has given its analyses and labels so far, by their hashes.
struct CorpusNumbers {
  using ByHash = tsl::robin_map<uint64_t, uint16_t>;

  ByHash analyses;
  ByHash labels;
};

class BatchEncoder {
 public:
  /// The writer takes a sentence as it is if all its analyses and labels are `known`, which must
  /// outlive this.
  explicit BatchEncoder(const CorpusNumbers& known)
      : analyses_{known.analyses}, labels_{known.labels} {}

  void add(const SentenceToEncode& sentence, Arena& arena);
  /// For `CorpusWriter::add`, which is all that reads them. They are never stored.
  std::string bytes() const;

 private:
  /// The analyses that the batch uses, or its labels, in order of first use.
  struct Numbering {
    struct Use {
      uint64_t number;  // The corpus's, or kFirstNewNumber and its place in this list.
      std::array<uint64_t, 2> counts{};  // Those that an Analysis or a Label has.
    };

    /// A label has only the first of the three names.
    Use& use_of(uint64_t hash, const std::array<std::string_view, 3>& names,
                const SentenceToEncode& sentence, const Row& word);

    const CorpusNumbers::ByHash& known;
    tsl::robin_map<uint64_t, size_t> by_hash{};
    std::vector<Use> uses{};
    std::string new_names{};  // With where they were first used.
  };

  void add_spacing(const SentenceToEncode& sentence);

  CorpusSummary totals_;  // Only what the records do not show at a glance.
  Numbering analyses_;
  Numbering labels_;
  std::string record_;
  std::string records_;
};

class CorpusWriter {
 public:
  /// Says whether to store the sentence at a position. The summary covers the others too.
  using Keep = std::function<bool(uint64_t position)>;

  /// The file must outlive it. An empty `keep` keeps all sentences.
  explicit CorpusWriter(const File& file, Keep keep = {});
  CorpusWriter(const CorpusWriter&) = delete;
  CorpusWriter& operator=(const CorpusWriter&) = delete;

  /// The corpus does not depend on how its sentences were cut into batches. Throws when the tags or
  /// the labels outgrow their limits.
  void add(std::string_view batch);
  void finish();

  const CorpusSummary& summary() const { return summary_; }
  const CorpusNumbers& numbers() const { return numbers_; }

 private:
  struct BufferedFile {
    void append(std::string_view bytes);
    void flush();
    uint64_t offset() const { return flushed + buffer.size(); }

    const File& file;
    uint64_t flushed;
    std::string buffer{};
  };
  struct Neighbour {
    std::string form;
    Gap gap;
  };
  /// A record is held back until it has the tokens that follow its sentence.
  struct HeldRecord {
    std::string bytes;
    size_t bytes_of_words;
    uint32_t words;
    size_t tokens_after = 0;
  };
  struct BatchEntry;

  uint16_t analysis_id(BatchEntry& entry);
  uint16_t label_id(BatchEntry& entry);
  /// Puts the corpus's numbers in place of a batch's own. The result lasts until the next call.
  std::string_view renumber(std::string_view record, std::span<BatchEntry> analyses,
                            std::span<BatchEntry> labels);
  /// Reads the spacing that follows a sentence in a batch, and stores or holds its record.
  void add_spacing(RecordCursor& batch, std::string_view record, uint32_t words);
  void hold_with_spacing(std::string_view record, uint32_t words);
  void store_first_held();
  void store(std::string_view record, size_t bytes_of_words, uint32_t words);

  Keep keep_;
  File index_file_ = File::scratch();
  BufferedFile index_;
  BufferedFile body_;
  CorpusSummary summary_;
  CorpusNumbers numbers_;
  std::string record_;
  uint64_t stored_ = 0;

  uint64_t source_file_ = 0;  // Of the last sentence.
  bool source_shows_spacing_ = false;
  std::vector<SurfaceToken> tokens_;
  std::deque<Neighbour> latest_tokens_;
  std::deque<HeldRecord> held_;
};

}  // namespace arcmix
