#include "train/progress.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "base/byte_size.h"
#include "eval/tally.h"

namespace arcmix {
namespace {

double rounded(double value) { return std::round(value * 10000) / 10000; }

uint64_t words_per_second(const EpochCosts& costs) {
  return static_cast<uint64_t>(static_cast<double>(costs.words) / std::max(costs.seconds, 1e-9));
}

double seconds_left(const EpochReport& report) {
  return static_cast<double>(report.course.epochs - report.epoch) *
         (report.costs.seconds + report.costs.dev_seconds);
}

std::string as_text(const EpochReport& report) {
  std::string line =
      fmt::format("{} epoch {}/{}: {} words/s, {:.2f}% training errors", course_name(report.course),
                  report.epoch, report.course.epochs, words_per_second(report.costs),
                  percent_of(report.counts.errors, report.counts.words));
  for (const DevScore& score : report.dev) {
    line += fmt::format(", {}{} {:.2f}", &score == report.dev.data() ? "dev " : "", score.title,
                        score.value);
  }
  if (report.counts.evicted > 0) {
    line += fmt::format(", {} weights evicted at the cap", report.counts.evicted);
  }
  return line + fmt::format(", {}, {} left", format_bytes(report.resident_bytes),
                            format_duration(seconds_left(report)));
}

std::string as_json(const EpochReport& report) {
  const EpochCosts& costs = report.costs;
  nlohmann::ordered_json entry{
      {"stage", kStageNames[index_of(report.course.stage)]},
      {"epoch", report.epoch},
      {"epochs", report.course.epochs},
      {"seconds", rounded(costs.seconds)},
      {"mix_seconds", rounded(costs.mix_seconds)},
      {"words_per_second", words_per_second(costs)},
      {"rss_bytes", report.resident_bytes},
      {"peak_rss_bytes", report.peak_resident_bytes},
      {"seconds_left", rounded(seconds_left(report))},
      {"words", report.counts.words},
      {"errors", report.counts.errors},
      {"training_accuracy", rounded(100 - percent_of(report.counts.errors, report.counts.words))},
      {"weights", report.weights},
      {"evicted", report.counts.evicted},
      {"shards", report.shards},
      {"rounds", costs.rounds},
      {"changes_sent", costs.changes_sent},
      {"changes_refused", report.counts.refused_changes},
      {"changes_applied", costs.changes_applied},
      {"collectives", costs.traffic.collectives},
      {"bytes_received", costs.traffic.bytes_received},
      {"repeated_seconds", rounded(costs.repeated_seconds)},
      {"slowest_shard_seconds", rounded(costs.slowest_shard_seconds)},
      {"dev_seconds", rounded(costs.dev_seconds)}};
  if (report.course.fold) entry["fold"] = *report.course.fold + 1;
  for (const DevScore& score : report.dev) {
    entry["dev_" + std::string(score.name)] = rounded(score.value);
  }
  return entry.dump() + "\n";
}

}  // namespace

void Progress::open_log(const std::string& path, bool append) {
  if (speaks_ && !path.empty()) log_ = File::append(path, !append);
}

void Progress::say(std::string_view line) {
  if (!speaks_) return;
  tell(line);
  since_line_.restart();
}

bool Progress::is_overdue() const {
  return speaks_ && since_line_.seconds() > std::clamp(seconds() / 4, 2.0, 60.0);
}

void Progress::report(const EpochReport& report) {
  say(as_text(report));
  if (log_.is_open()) log_.write(as_json(report));
}

std::string course_name(const Course& course) {
  const std::string_view stage = kStageNames[index_of(course.stage)];
  return course.fold ? fmt::format("{} fold {}", stage, *course.fold + 1) : std::string(stage);
}

std::string format_duration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace arcmix
