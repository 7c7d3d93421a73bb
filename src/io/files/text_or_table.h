// The one rule that tells running text from a table. docs/formats.md states it.
#pragma once

#include "io/files/line_reader.h"

namespace arcmix {

enum class Content : uint8_t {
  kText,
  kTable,
  kBareWords,  // A table of one column.
  kEither,
  kUnknown,  // At most one word apart from comments, or not text at all.
};

/// Judges by the first lines, and consumes nothing. On a pipe that pauses, it judges by the
/// paragraphs that have come, if they leave no doubt.
Content content_of(LineReader& input);

/// Throws if the input could be either, or is text when there is no tokeniser.
bool is_to_be_read_as_text(LineReader& input, bool has_tokeniser);

/// Whether `path` is a regular file that can be read, with a table of several columns.
bool holds_columns(const std::string& path);

}  // namespace arcmix
