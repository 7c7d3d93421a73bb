#pragma once

#include <string>

#include "eval/aligned_reader.h"
#include "io/files/output.h"
#include "report/confidence_table.h"
#include "report/gallery.h"

namespace arcmix {

struct ReportOptions {
  size_t trees;
  SentenceOrder order;
  std::string model;  // What made the parses. If it is empty, their comments may say.
};

/// Tables about all that a reader gives, and pictures of some of its sentences.
class ParseReport {
 public:
  ParseReport(AlignedReader& reader, const ReportOptions& options);
  /// Without gold.
  ParseReport(TextReader& reader, const ReportOptions& options);

  /// Empty if the model is not known.
  std::string model_note() const;
  void write_to(Output& output) const;

 private:
  void add(const Exhibit& exhibit, ConfidenceTable& confidence);

  std::string model_;
  std::string tables_;
  std::string legend_;
  Gallery gallery_;
};

/// Writes a whole page, which needs no other file and runs no script. Either part may be missing.
void write_report(std::string_view learning_curves, const ParseReport* parses, Output& output);

}  // namespace arcmix
