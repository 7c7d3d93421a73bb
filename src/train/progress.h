#pragma once

#include "base/stopwatch.h"
#include "train/observer.h"

namespace arcmix {

/// Passes news to an observer, and keeps track of how long it has been silent.
class Progress {
 public:
  /// Only one rank speaks; the others have no observer.
  explicit Progress(TrainingObserver* observer) : observer_(observer) {}

  void say(std::string_view line) { pass_on(&TrainingObserver::on_note, line); }
  void warn(std::string_view line) { pass_on(&TrainingObserver::on_warning, line); }
  void show_memory_plan(std::string_view text) { pass_on(&TrainingObserver::on_memory_plan, text); }
  void report(const EpochReport& report) { pass_on(&TrainingObserver::on_epoch, report); }

  /// Any thread may call it, and every long loop must.
  void pulse() const {
    if (observer_ != nullptr) observer_->on_pulse();
  }

  /// Whether nothing has been said for so long that the user may wonder.
  bool is_overdue() const {
    constexpr double kShortestSilence = 2;
    constexpr double kLongestSilence = 60;
    return observer_ != nullptr &&
           since_news_.seconds() > std::clamp(seconds() / 4, kShortestSilence, kLongestSilence);
  }

  double seconds() const { return since_start_.seconds(); }

 private:
  template <class Method, class News>
  void pass_on(Method method, const News& news) {
    if (observer_ != nullptr) (observer_->*method)(news);
    since_news_.restart();
  }

  TrainingObserver* observer_;
  Stopwatch since_start_;
  Stopwatch since_news_;
};

}  // namespace arcmix
