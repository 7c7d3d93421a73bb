// How sentences pass between the library and the Python classes, which own theirs. No Python object
// points into C++, so none can outlive what it points to.
#pragma once

#include <tuple>

#include "api/treebank_text.h"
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

/// The sentence's source is its CoNLL-U, under the name of its origin's format. That is what a
/// model needs, and what `to_python` takes.
Sentence from_python(const FromPython& record);
ToPython to_python(Sentence sentence);

/// Takes them out of its source too, as they would say nothing about a new tree.
void drop_probabilities(Sentence& sentence);

/// For writing in `format`, or without one in the format of their origin.
std::vector<Sentence> from_python(const std::vector<FromPython>& records,
                                  std::optional<Format> format, const Pulse& pulse = {});

/// Warns of the columns that only the records' origins have, unless `format` is theirs.
void warn_of_lost_origins(const std::vector<FromPython>& records, Format format, const Warn& warn);

/// Warns of the columns that are lost for good, since no standard format has them.
std::vector<ToPython> read_records(TextReader reader, const Warn& warn);

}  // namespace arcmix
