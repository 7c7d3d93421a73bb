#include "io/text/source_reader.h"

#include "base/unicode.h"
#include "io/files/text_or_table.h"

namespace arcmix {

SourceReader::SourceReader(LineReader input, Options options) : options_(std::move(options)) {
  start_file(std::move(input));
}

void SourceReader::start_file(LineReader input) {
  const GivenFormat& given = options_.tables.given;
  const bool has_splitter = options_.splitter != nullptr;
  if (given.raw && !has_splitter) {
    fail("{}: raw text needs a model from `⟦arcmix train --raw-text⟧`", input.name());
  }
  if (given.is_open() || given.is_default) refuse_unnamed_rows(input);
  const bool is_named = has_several_files();
  document_ = {options_.target != Target::kTable ? printable(input.name())
               : is_named                        ? as_identifier(input.name())
                                                 : ""};
  if (given.rows) {
    lines_ = std::make_unique<LineReader>(std::move(input));
    rows_ = std::make_unique<RowReader>(
        *lines_, *given.rows,
        is_named ? as_identifier(lines_->name()) + "-" : options_.tables.id_prefix,
        options_.tables.on_bad_sentence);
  } else if (given.raw || (has_splitter && given.is_open() && is_to_be_read_as_text(input, true))) {
    lines_ = std::make_unique<LineReader>(std::move(input));
    text_ = std::make_unique<RawTextReader>(*lines_, *options_.splitter,
                                            given.raw.value_or(RawText::kParagraphs));
  } else if (options_.offsets) {
    fail(
        "{}: ⟦--offsets⟧ needs raw text, and this is split into words already; if it is not, use "
        "⟦--format text⟧",
        input.name());
  } else {
    table_ = std::make_unique<TextReader>(std::move(input), options_.tables);
  }
}

bool SourceReader::start_row() {
  text_.reset();
  std::string text;
  if (!rows_->next(document_, text)) return false;
  if (document_.has_sentences_field && options_.target == Target::kJsonLines) {
    fail("{}: the row has a field 'sentences', which ⟦--to jsonl⟧ needs for the parse; rename it",
         rows_->place());
  }
  row_text_ = std::make_unique<LineReader>(TextInMemory{rows_->place() + ": text", text});
  text_ = std::make_unique<RawTextReader>(*row_text_, *options_.splitter, RawText::kParagraphs);
  return true;
}

bool SourceReader::has_ready() const {
  if (rows_) return rows_->has_ready() || (row_text_ && !row_text_->unread().empty());
  return text_ ? text_->has_ready() : table_ && table_->has_ready();
}

SourceReader::Found SourceReader::next(TextSentence& sentence, Paragraph& paragraph, Arena& arena) {
  while (table_ || text_ || rows_ || next_file_ < files_.size()) {
    if (!table_ && !text_ && !rows_) start_file(LineReader(File::open(files_[next_file_++])));
    if (table_ && table_->next(sentence)) {
      ++options_.tables.sentences_before;
      return Found::kSentence;
    }
    if (const std::optional<Paragraph> found = text_ ? text_->next(arena) : std::nullopt) {
      paragraph = *found;
      sentence.clear();
      sentence.file = lines_->name();
      sentence.first_line = 1;
      sentence.layout = conllu_;
      return Found::kParagraph;
    }
    if (rows_ && start_row()) return Found::kRow;
    bytes_done_ = bytes_read();
    rows_.reset();
    table_.reset();
    text_.reset();
  }
  return Found::kEnd;
}

uint64_t SourceReader::bytes_read() const {
  return bytes_done_ + (text_ || rows_ ? lines_->bytes_read() : table_ ? table_->bytes_read() : 0);
}

}  // namespace arcmix
