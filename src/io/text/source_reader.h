#pragma once

#include "io/tables/reader.h"
#include "io/text/raw_text_reader.h"

namespace arcmix {

/// Reads files that may each be a table or raw text.
class SourceReader {
 public:
  struct Options {
    ReadOptions tables{};
    /// Without one, raw text is refused. It must outlive the reader.
    const TextSplitter* splitter = nullptr;
    /// Raw text is to get TokenRange, and so tables are refused.
    bool offsets = false;
  };

  enum class Found : uint8_t { kEnd, kSentence, kParagraph };

  SourceReader(std::vector<std::string> files, Options options)
      : files_(std::move(files)), options_(std::move(options)) {}
  /// For one input that is open already.
  SourceReader(LineReader input, Options options);

  /// Gives the next sentence of a table, or the next paragraph of a text, which lives in `arena`.
  /// With a paragraph, `sentence` has only the file's name and the layout of CoNLL-U.
  Found next(TextSentence& sentence, Paragraph& paragraph, Arena& arena);

  /// False when `next` may have to wait for a pipe.
  bool has_ready() const { return text_ ? text_->has_ready() : table_ && table_->has_ready(); }
  /// Of the files as they are stored, and a little ahead of what was given.
  uint64_t bytes_read() const;
  /// Of the file that is being read. A lone file needs none.
  const std::string& document_id() const { return document_id_; }
  const Options& options() const { return options_; }

 private:
  void start_file(LineReader input);

  std::vector<std::string> files_;
  size_t next_file_ = 0;
  Options options_;
  std::unique_ptr<TextReader> table_;
  std::unique_ptr<LineReader> lines_;
  std::unique_ptr<RawTextReader> text_;  // Reads from `lines_`.
  std::string document_id_;
  std::shared_ptr<const Layout> conllu_ = conllu_layout();
  uint64_t bytes_done_ = 0;
};

}  // namespace arcmix
