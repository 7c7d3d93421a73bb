#pragma once

#include <string>

#include "corpus/text_output.h"
#include "eval/aligned_reader.h"
#include "eval/tally.h"

namespace arcmix {

/// The scores of all that a reader gives, and pictures of its first sentences. The scores come
/// first on the page, so the pictures wait in a scratch file.
class ParseReport {
 public:
  ParseReport(AlignedReader& reader, size_t trees);

  void write_to(TextOutput& output) const;

 private:
  std::string scores_;
  File pictures_;
};

/// Writes a whole page, which needs no other file and runs no script. Either part may be missing.
void write_report(std::string_view learning_curves, const ParseReport* parses, TextOutput& output);

}  // namespace arcmix
