#include "io/text/source_reader.h"

#include "io/files/text_or_table.h"
#include "io/text/conllu_of_text.h"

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
  if (given.raw || (has_splitter && given.is_open() && is_to_be_read_as_text(input, true))) {
    document_id_ = files_.size() > 1 ? as_identifier(input.name()) : "";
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

SourceReader::Found SourceReader::next(TextSentence& sentence, Paragraph& paragraph, Arena& arena) {
  while (table_ || text_ || next_file_ < files_.size()) {
    if (!table_ && !text_) start_file(LineReader(File::open(files_[next_file_++])));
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
    bytes_done_ = bytes_read();
    table_.reset();
    text_.reset();
  }
  return Found::kEnd;
}

uint64_t SourceReader::bytes_read() const {
  return bytes_done_ + (text_ ? lines_->bytes_read() : table_ ? table_->bytes_read() : 0);
}

}  // namespace arcmix
