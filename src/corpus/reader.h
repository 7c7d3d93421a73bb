#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "corpus/line_reader.h"
#include "corpus/split_words.h"
#include "corpus/spreadsheet_quotes.h"

namespace arcmix {

/// The files that `paths` name: a folder stands for the files in and below it, in name order,
/// without hidden files and editors' backups. `-` stays as it is.
std::vector<std::string> list_files(const std::vector<std::string>& paths);

struct ReadOptions {
  std::optional<Format> format{};  // Recognised file by file if not given.
  Heads heads = Heads::kIgnored;
  /// If set, gets the faults of each bad sentence, which is then passed over. Otherwise the first
  /// fault is thrown.
  std::function<void(const std::vector<std::string>&)> on_bad_sentence{};
  std::function<File(const std::string&)> open = File::open;
};

/// Streams the sentences of any number of files, in memory bounded by the longest.
class TextReader {
 public:
  TextReader(const std::vector<std::string>& paths, ReadOptions options);

  /// Reuses the memory of `sentence`. Comments that end a file come as a sentence with no tokens.
  bool next(TextSentence& sentence);

  /// Like `next`, for callers with no use for those comments.
  bool next_with_words(TextSentence& sentence);

  /// False when `next` may have to wait for a pipe.
  bool has_ready() const;

 private:
  bool read_block(TextSentence& sentence);
  bool read_token_line(TextSentence& sentence);
  void check_size(const TextSentence& sentence) const;

  std::vector<std::string> files_;
  size_t next_file_ = 0;
  ReadOptions options_;
  std::optional<LineReader> lines_;
  std::optional<Layout> layout_;
  SpreadsheetQuotes quotes_;
  std::vector<std::string> faults_;
  std::string scratch_line_;
  Arena arena_{size_t{1} << 16};
};

}  // namespace arcmix
