#pragma once

#include "doc/text_splitter.h"
#include "io/text/text_windows.h"

namespace arcmix {

/// A paragraph of raw text, or a part of a long one, with the white space around it.
struct Paragraph {
  /// Any thread may split a paragraph, long after it was read. The result lives in `arena`.
  std::span<const SplitSentence> sentences(const TextSplitter& splitter, Arena& arena) const;

  std::string_view text;
  std::span<const TokenSpan> tokens;  // Empty unless the reader had to split it already.
  uint64_t first_character;
  RawText kind;
  bool starts_document;
  bool starts_paragraph;
  bool ends_document;
};

/// Cuts one file of raw text into paragraphs that together hold all of it.
class RawTextReader {
 public:
  /// `input` and `splitter` must outlive it.
  RawTextReader(LineReader& input, const TextSplitter& splitter, RawText kind)
      : splitter_(splitter), kind_(kind), windows_(input, kind, splitter.characters()) {}

  /// The paragraph lives in `arena`. Nothing at the end.
  std::optional<Paragraph> next(Arena& arena);

  /// False when `next` may have to wait for a pipe.
  bool has_ready() { return windows_.has_ready(); }

 private:
  const TextSplitter& splitter_;
  RawText kind_;
  TextWindows windows_;
  uint64_t characters_ = 0;
  std::string gap_;  // After the last paragraph.
};

}  // namespace arcmix
