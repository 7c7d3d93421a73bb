#pragma once

#include <unistd.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/resources.h"

namespace arcmix {

/// How far a whole command has come.
struct Progress {
  std::string step;                  // What it is doing now, in a few words.
  std::optional<double> share_done;  // Of the whole command's time, from 0 to 1, if that is known.
};

/// All that running work tells its user, and the user's means of stopping it. Each front has one
/// of its own. This base class says nothing and never stops the work.
///
/// Any thread may call any method. A message is one or more whole lines with no final line break,
/// and an option in it stands between ⟦ and ⟧.
class Reporter {
 public:
  virtual ~Reporter() = default;

  /// Something that the user wants to know, such as a result or a file that was passed over.
  virtual void note(std::string_view /*message*/) {}
  /// Something that belongs in a log and would crowd a terminal, such as the figures of an epoch.
  virtual void detail(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
  /// Ends a run of like warnings, so that those after it are not held back as more of the same.
  virtual void end_warnings() {}
  /// All that the work was asked to show, such as the memory plan of a dry run.
  virtual void result(std::string_view text) { note(text); }
  /// The figures of an epoch of training, as a JSON object. A detail has said them in words.
  virtual void epoch(const std::string& /*json*/) {}
  /// May be called as often as is convenient. The reporter decides how often to show it.
  virtual void progress(const Progress& /*progress*/) {}
  /// Every long loop calls this often. It throws if the user has cancelled the work.
  virtual void poll() {}
};

/// For work that nobody listens to.
inline Reporter& silent_reporter() {
  static Reporter reporter;
  return reporter;
}

/// Shows the progress of one part of a command as that of the whole, and nothing else of it.
class PartReporter : public Reporter {
 public:
  /// The part takes the shares of the whole from `start` to `end`.
  PartReporter(Reporter& whole, std::string name, double start, double end)
      : whole_(whole), name_(std::move(name)), start_(start), end_(end) {}

  void progress(const Progress& part) override {
    whole_.progress(
        {name_ + ": " + part.step, start_ + (end_ - start_) * part.share_done.value_or(0)});
  }
  void poll() override { whole_.poll(); }

 protected:
  Reporter& whole_;

 private:
  std::string name_;
  double start_;
  double end_;
};

/// The reporter that prints. On a terminal it draws one progress bar below its messages, and hides
/// details. Anywhere else it only appends whole lines, which survive mpirun and a batch system's
/// output file, and its lines of progress grow rarer as the run goes on.
///
/// A short run shows no progress. Warnings are held back after a hundred, or after a dozen on a
/// terminal. Text that could command a terminal is spelt out, and a failure to print is ignored,
/// since that is no reason to lose a run.
class ConsoleReporter : public Reporter {
 public:
  /// Progress is first shown after `quiet_seconds`. The descriptor stays the caller's.
  explicit ConsoleReporter(int descriptor = STDERR_FILENO, double quiet_seconds = 2);
  ~ConsoleReporter() override { finish(); }

  void note(std::string_view message) override;
  void detail(std::string_view message) override;
  void warn(std::string_view message) override;
  void end_warnings() override { finish(); }
  void result(std::string_view text) override;
  void progress(const Progress& progress) override;

  /// Finishes, and then writes `bytes` to standard output as they are. Throws if that fails.
  void print(std::string_view bytes);

  /// Draws no bar from now on. This is for a command whose results stream to the same terminal.
  void hide_bar();

  /// Erases the bar, says how many warnings were held back, and shows the last of them, which is
  /// often a total.
  void finish();

 private:
  /// The share of the work that was done at some moment, in seconds since the start.
  struct Sample {
    double share;
    double seconds;
  };

  std::optional<double> seconds_left(double share) const;
  std::string progress_line(const Progress& progress) const;
  std::string progress_bar(const Progress& progress) const;
  void print_line(std::string_view message);
  void replace_bar(std::string bar);

  const int descriptor_;
  const double quiet_seconds_;
  const bool is_terminal_;

  std::mutex mutex_;
  bool is_bar_hidden_ = false;
  std::string bar_;  // As it stands on the terminal; empty if there is none.
  Stopwatch since_start_;
  Stopwatch since_shown_;
  std::optional<Sample> first_sample_;
  uint64_t warnings_ = 0;
  std::string last_warning_;
};

}  // namespace arcmix
