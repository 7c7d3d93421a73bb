#pragma once

#include "io/tables/sentence.h"
#include "doc/text_splitter.h"
#include "io/text/text_windows.h"

namespace arcmix {

/// What the CoNLL-U that is made of one file of raw text says about its place in the run.
struct RawTextOptions {
  RawText kind = RawText::kParagraphs;
  bool offsets = false;
  std::string document_id{};  // May be empty.
  std::string id_prefix{};
};

/// Turns one file of raw text into sentences of CoNLL-U that hold all of it, white space too.
class RawTextReader {
 public:
  /// `input` and `splitter` must outlive it.
  RawTextReader(LineReader& input, const TextSplitter& splitter, RawTextOptions options);

  /// Adds the lines of the next sentence, which gets this `number`. False at the end.
  bool next(TextSentence& sentence, uint64_t number);

  /// False when `next` may have to wait for a pipe.
  bool has_ready() { return !tokens_.empty() || windows_.has_ready(); }

 private:
  bool split_next_window();
  void add_comments(std::span<const TokenSpan> tokens, uint64_t number, TextSentence& sentence);
  /// `gap_end` is where the white space after the token ends.
  void add_token(const TokenSpan& token, size_t gap_end, uint32_t& words, TextSentence& sentence);
  void append_misc(const TokenSpan& token, size_t gap_end);
  std::string_view text(size_t begin, size_t end) const { return text_.substr(begin, end - begin); }

  const TextSplitter& splitter_;
  RawTextOptions options_;
  TextWindows windows_;

  std::string_view text_;  // The part of the window that is being given out.
  bool ends_file_ = false;
  std::span<const TokenSpan> tokens_;  // Those of it that are left.
  size_t done_ = 0;                    // Its bytes that are given out.

  uint64_t characters_ = 0;  // Of the file, up to there.
  uint64_t line_number_ = 1;
  bool is_first_ = true;
  std::string gap_;  // After the last sentence.
  std::string line_;
  Arena arena_{size_t{1} << 16};
};

/// A file's name as it can stand in a `sent_id`: different names stay different.
std::string as_identifier(std::string_view name);

}  // namespace arcmix
