#pragma once

#include <string>
#include <vector>

#include "eval/aligned_reader.h"
#include "report/exhibit.h"

namespace arcmix {

/// HTML with charts for each stage in the logs: accuracy, time and memory by epoch, with the runs
/// side by side.
std::string draw_learning_curves(const std::vector<std::string>& log_paths);

/// The words in ten bands by the chance of their head and, with gold, how many in each were right.
class ConfidenceTable {
 public:
  void add(const Exhibit& exhibit);
  bool empty() const { return words_ == 0; }
  std::string html() const;

 private:
  struct Band {
    uint64_t words = 0;
    uint64_t probabilities = 0;
    uint64_t right = 0;
  };

  std::array<Band, 10> bands_;
  uint64_t words_ = 0;
  bool has_gold_ = false;
};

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
