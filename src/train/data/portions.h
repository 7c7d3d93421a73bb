#pragma once

#include "format/encoded_corpus.h"

namespace arcmix {

/// Sentences of tables or encoded corpora that were read but not yet looked at, which is most of
/// the work. They are as many as make a sample of Conventions.
class Portion {
 public:
  using Visit = std::function<void(TextSentence& sentence, std::span<const std::string> faults)>;

  /// Calls `visit` with each sentence that has words or faults.
  void for_each(const ReadOptions& options, Arena& arena, const Visit& visit) const;

  /// Where the sentences of its last file start.
  const std::string& place() const { return place_; }

 private:
  friend class PortionReader;

  /// Sentences that follow one another in a file.
  struct Run {
    std::string file;
    std::shared_ptr<const Layout> layout;  // Null for an encoded corpus.
    size_t sentences = 0;
  };
  struct Item {
    uint64_t number;  // Its first line in a table, or its position in a corpus.
    size_t bytes;     // Of `lines_`.
  };

  std::vector<Run> runs_;
  std::vector<Item> items_;
  std::string lines_;
  std::string place_;
};

/// Cuts the files of a source into portions, in the same way on every rank.
class PortionReader {
 public:
  PortionReader(const TableSource& source, ReadOptions options);

  /// Reuses the portion's memory. False at the end.
  bool next(Portion& portion);

 private:
  /// To the next sentence, which is in `corpus_` if that is open, and else in `sentence_`.
  bool advance();

  std::vector<std::string> files_;
  size_t next_file_ = 0;
  ReadOptions options_;
  std::optional<TextReader> table_;
  TextSentence sentence_;
  std::optional<EncodedCorpus> corpus_;
  uint64_t position_ = 0;    // In the corpus, after the sentence.
  bool is_waiting_ = false;  // The sentence did not fit in the last portion.
};

}  // namespace arcmix
