#pragma once

#include "io/tables/reader.h"
#include "io/text/document_writer.h"
#include "io/text/raw_text_reader.h"
#include "io/text/row_reader.h"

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
    Target target = Target::kTable;
  };

  enum class Found : uint8_t { kEnd, kSentence, kParagraph, kRow };

  SourceReader(std::vector<std::string> files, Options options)
      : files_(std::move(files)), options_(std::move(options)) {}
  /// For one input that is open already.
  SourceReader(LineReader input, Options options);

  /// Gives the next sentence of a table, or the next paragraph of a text, which lives in `arena`.
  /// With a paragraph, `sentence` has only the file's name and the layout of CoNLL-U. A row of JSON
  /// or CSV comes before the paragraphs of its text, if it has any.
  Found next(TextSentence& sentence, Paragraph& paragraph, Arena& arena);

  /// False when `next` may have to wait for a pipe.
  bool has_ready() const;
  /// Of the files as they are stored, and a little ahead of what was given.
  uint64_t bytes_read() const;
  /// Of the latest row, or else of the file that is being read. A lone file needs no id in CoNLL-U.
  const DocumentHead& document() const { return document_; }
  bool has_several_files() const { return files_.size() > 1; }
  size_t files_opened() const { return next_file_; }
  const Options& options() const { return options_; }

 private:
  void start_file(LineReader input);
  bool start_row();

  std::vector<std::string> files_;
  size_t next_file_ = 0;
  Options options_;
  std::unique_ptr<TextReader> table_;
  std::unique_ptr<LineReader> lines_;
  std::unique_ptr<RowReader> rows_;  // Reads from `lines_`.
  std::unique_ptr<LineReader> row_text_;
  std::unique_ptr<RawTextReader> text_;  // Reads from `row_text_`, or else from `lines_`.
  DocumentHead document_;
  std::shared_ptr<const Layout> conllu_ = conllu_layout();
  uint64_t bytes_done_ = 0;
};

}  // namespace arcmix
