#pragma once

#include <atomic>

#include "base/stopwatch.h"
#include "learn/observer.h"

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
    if (stop_ != nullptr && *stop_) {
      has_stopped_ = true;
      fail("the run was stopped");
    }
    if (observer_ != nullptr) observer_->on_pulse();
  }

  /// Makes `pulse` throw once `stop` is set. Null ends that.
  void stop_on(const std::atomic<bool>* stop) { stop_ = stop; }
  bool has_stopped() const { return has_stopped_; }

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
  const std::atomic<bool>* stop_ = nullptr;
  mutable std::atomic<bool> has_stopped_ = false;
  Stopwatch since_start_;
  Stopwatch since_news_;
};

}  // namespace arcmix
