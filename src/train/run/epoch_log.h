#pragma once

#include "learn/progress.h"

namespace arcmix {

/// An epoch's figures as a JSON object on one line.
std::string to_json(const EpochReport& report);

/// Whether the log's last line is whole, and that of a run's last epoch. A log does not show
/// whether a parser was to follow its tagger, so `tagger_only` says so.
bool is_log_of_finished_run(const std::string& path, bool tagger_only);

/// The file of `--log`: a line of JSON for each epoch.
class EpochLog {
 public:
  /// Writes nothing.
  EpochLog() = default;
  /// A run that resumes carries on from the whole lines that are there.
  explicit EpochLog(const TrainOptions& options);

  /// A pipe whose reader has gone ends the log with a warning, and not the run.
  void write(const EpochReport& report, Progress& progress);

 private:
  File file_;
  std::string model_name_;
  /// A run that was killed between an epoch's line and its checkpoint does that epoch again.
  std::string last_line_found_;
};

}  // namespace arcmix
