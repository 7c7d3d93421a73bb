// How the sentences of files pass to and from Python's classes, which own theirs.
#pragma once

#include <tuple>

#include "api/treebank_text.h"
#include "io/tables/converter.h"
#include "io/tables/reader.h"

namespace arcmix {

/// The name of the format that a sentence was read in, and its lines if they are nothing like
/// CoNLL-U's, so that writing that format again keeps its other columns.
using Origin = std::pair<std::string, std::string>;

/// Its CoNLL-U, and its origin.
using FromPython = std::pair<std::string, Origin>;

/// The same, and the start and the end of each word.
using Offsets = std::vector<std::optional<size_t>>;
using ToPython = std::tuple<std::string, Origin, Offsets, Offsets>;

/// Throws UsageError for any other name than a format's.
Format format_named(const std::string& name);

/// The sentence's source is its CoNLL-U, under the name of its origin's format.
Sentence from_python(const FromPython& record);

/// For writing in `format`, or without one in the format of their origin.
std::vector<Sentence> from_python(const std::vector<FromPython>& records,
                                  std::optional<Format> format, const Pulse& pulse = {});

/// Warns of the columns that only the records' origins have, unless `format` is theirs.
void warn_of_lost_origins(const std::vector<FromPython>& records, Format format, const Warn& warn);

/// Reads sentences for Python, some at a time.
class RecordReader {
 public:
  /// At the end it warns of the columns that are lost for good, since no standard format has them.
  RecordReader(TextReader reader, Warn warn) : reader_(std::move(reader)), warn_(std::move(warn)) {}

  /// Some thousand words, or fewer if more would mean waiting for a pipe. None at the end. A fault
  /// is thrown only when the sentences before it have been given.
  std::vector<ToPython> next();

 private:
  ToPython record_of(const TextSentence& text);

  TextReader reader_;
  Warn warn_;
  Converter converter_{Format::kConllU};
  Converter for_good_{Format::kConllU};
  std::exception_ptr fault_;
};

/// As HTML. The page is not ours, so the style is nested in a class that nothing else has.
std::string draw_record(const FromPython& record);

}  // namespace arcmix
