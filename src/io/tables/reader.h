#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/files/input_files.h"
#include "io/files/line_reader.h"
#include "io/tables/split_words.h"

namespace arcmix {

/// Undoes the quotes that a spreadsheet puts round cells when it saves a file with tabs.
///
/// In a treebank `"` is a word, and `","` may be one, so quotes mean nothing until a file has them
/// where no sound one can: round a comment, a tag or a label, or all the cells of a line.
class SpreadsheetQuotes {
 public:
  /// For each line as it is read. Only one that `opens` a sentence is taken as evidence, so that a
  /// sentence is treated all alike. The view lasts until the next call.
  std::string_view remove_from(std::string_view line, bool opens);

  /// For each sentence before it is split, when its layout shows what the cells hold. It warns of
  /// quotes that it leaves, though a spreadsheet may have made them.
  void remove_from(TextSentence& sentence, const Warn& warn);

 private:
  bool seen_ = false;
  bool warned_ = false;
  std::string plain_;
};

struct ReadOptions {
  GivenFormat given{};
  Heads heads = Heads::kIgnored;
  /// If set, gets the faults of each bad sentence, which is then passed over. Otherwise the first
  /// fault is thrown.
  std::function<void(const std::vector<std::string>&)> on_bad_sentence{};
  std::function<File(const std::string&)> open = File::open;
  /// If set, hears of what is valid but hardly meant.
  Warn warn{};
  /// With `on_bad_sentence`, a bad sentence comes all the same, with its lines but no tokens.
  bool keep_bad_sentences = false;

  /// Goes before the numbers in the `sent_id`s that it makes.
  std::string id_prefix{};
  /// Those numbers go on from this.
  uint64_t sentences_before = 0;
  /// Gives each line of the `tokens` format a `sent_id` and a `text`, as UD demands.
  bool comment_token_lines = false;
  /// If set, gives the `file:line: cause` of a fault that the caller finds in a sound sentence.
  std::function<std::optional<std::string>(const TextSentence&)> find_fault{};
  /// A sentence of over 2,000 lines or 1 MiB is invalid, and only its start takes memory.
  bool cuts_long_sentences = false;
};

/// Tables that are in files, or one that is in memory.
struct TableSource {
  struct Text {
    std::string lines;
    Format format;
  };

  TableSource(std::vector<std::string> files = {}, std::shared_ptr<const Text> table = nullptr)
      : paths(std::move(files)), text(std::move(table)) {}
  TableSource(std::initializer_list<std::string> files) : paths(files) {}

  std::vector<std::string> paths;  // For a text, what messages call it.
  std::shared_ptr<const Text> text;
};

/// Gives a sentence with lines and a layout its tokens, or else says in `faults` what is wrong.
void split_sentence(TextSentence& sentence, const ReadOptions& options,
                    std::vector<std::string>& faults);

/// Streams the sentences of any number of files, in memory bounded by the longest.
class TextReader {
 public:
  TextReader(const TableSource& source, ReadOptions options);
  /// For one input that is open already, such as a text in memory.
  TextReader(LineReader input, ReadOptions options);

  /// Reuses the memory of `sentence`. Comments that end a file come as a sentence with no tokens.
  bool next(TextSentence& sentence);

  /// Like `next`, for callers with no use for those comments.
  bool next_with_words(TextSentence& sentence);

  /// Gives only a sentence's lines and layout, for a caller who leaves `split_sentence` to other
  /// threads. Nothing is watched for what is hardly meant.
  bool next_lines(TextSentence& sentence);

  /// False when `next` may have to wait for a pipe.
  bool has_ready() const;

  /// Of the files as they are stored, and a little ahead of the sentences.
  uint64_t bytes_read() const { return bytes_done_ + (lines_ ? lines_->bytes_read() : 0); }

 private:
  void start_file(LineReader lines);
  void close_file();
  /// False if the sentence is to be passed over.
  bool split(TextSentence& sentence);
  bool read_block(TextSentence& sentence);
  bool read_token_line(TextSentence& sentence);
  bool may_be_comment(std::string_view line) const;
  void check_size(const TextSentence& sentence) const;

  std::vector<std::string> files_;
  size_t next_file_ = 0;
  ReadOptions options_;
  std::unique_ptr<LineReader> lines_;
  uint64_t sentences_made_ = options_.sentences_before;
  uint64_t bytes_done_ = 0;
  std::shared_ptr<const Layout> layout_;
  SpreadsheetQuotes quotes_;
  InputWatch watch_;
  std::vector<std::string> faults_;
  std::string scratch_line_;
};

}  // namespace arcmix
