#pragma once

#include <string>
#include <vector>

#include "base/stopwatch.h"
#include "train/checkpoint.h"
#include "train/curriculum.h"

namespace arcmix {

/// A figure measured on the dev data.
struct DevScore {
  std::string_view name;
  std::string_view title;
  double value;
};

/// What this rank's clock and counters saw of the part of an epoch that this process ran.
struct EpochCosts {
  uint64_t words = 0;
  uint64_t rounds = 0;
  uint64_t changes_sent = 0;
  uint64_t changes_applied = 0;
  Cluster::Traffic traffic;
  double seconds = 0;
  double mix_seconds = 0;
  double repeated_seconds = 0;
  double slowest_shard_seconds = 0;  // Summed over the rounds.
  double dev_seconds = 0;
};

struct EpochReport {
  Course course;
  uint64_t epoch;
  uint32_t shards;
  EpochCounts counts;
  EpochCosts costs;
  std::vector<DevScore> dev;
  uint64_t weights;
  uint64_t resident_bytes;
  uint64_t peak_resident_bytes;
};

/// Tells the user how a run is going, on standard error and in the log. It only appends whole
/// lines, which survive mpirun and a batch system's output file.
class Progress {
 public:
  /// Only one rank speaks.
  explicit Progress(bool speaks) : speaks_(speaks) {}

  void open_log(const std::string& path, bool append);

  void say(std::string_view line);
  void warn(std::string_view line) { say("warning: " + std::string(line)); }

  /// Whether nothing has been said for so long that the user may wonder.
  bool is_overdue() const;

  void report(const EpochReport& report);

  double seconds() const { return since_start_.seconds(); }

 private:
  bool speaks_;
  File log_;
  Stopwatch since_start_;
  Stopwatch since_line_;
};

/// "parser", or "tagger fold 2".
std::string course_name(const Course& course);

/// "42s", "3m20s" or "2h05m".
std::string format_duration(double seconds);

}  // namespace arcmix
