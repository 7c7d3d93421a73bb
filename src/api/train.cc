#include <thread>

#include "api/training.h"
#include "api/treebank_text.h"
#include "cluster/copies.h"
#include "cluster/lone_process.h"
#include "train/run/epoch_log.h"

namespace arcmix {
namespace {

/// Passes news to the callbacks. Once one has thrown, every thread throws at its next pulse.
class CallbackObserver final : public TrainingObserver {
 public:
  explicit CallbackObserver(const TrainingListener& listener) : listener_(listener) {}

  void on_note(std::string_view line) override { call(listener_.on_progress, std::string(line)); }
  void on_warning(std::string_view line) override { call(listener_.on_warning, std::string(line)); }
  void on_epoch(const EpochReport& report) override {
    on_note(report.text());
    if (!report.run.is_for_calibration) call(listener_.on_epoch, to_json(report));
  }

  void on_pulse() override {
    constexpr double kSecondsBetweenPolls = 0.05;
    if (is_abandoned_) throw Error(kAbandoned);
    if (std::this_thread::get_id() != caller_ || since_poll_.seconds() < kSecondsBetweenPolls) {
      return;
    }
    call(listener_.poll);
    since_poll_.restart();
  }

  void rethrow_from_callback() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  static constexpr const char* kAbandoned = "the run was abandoned";

  template <class Callback, class... News>
  void call(const Callback& callback, const News&... news) {
    try {
      if (callback) callback(news...);
    } catch (...) {
      thrown_ = std::current_exception();
      is_abandoned_ = true;
      throw Error(kAbandoned);
    }
  }

  const TrainingListener& listener_;
  std::thread::id caller_ = std::this_thread::get_id();
  Stopwatch since_poll_;
  std::exception_ptr thrown_;
  std::atomic<bool> is_abandoned_ = false;
};

}  // namespace

void train_in_process(TrainOptions options, const std::vector<Sentence>* train_sentences,
                      const std::vector<Sentence>* dev_sentences,
                      const TrainingListener& listener) {
  CallbackObserver observer(listener);
  try {
    const Pulse pulse = [&] { observer.on_pulse(); };
    if (train_sentences != nullptr)
      options.train_text = as_table(*train_sentences, options.format, pulse);
    if (dev_sentences != nullptr)
      options.dev_text = as_table(*dev_sentences, options.format, pulse);
    options.is_embedded = true;
    settle_train_options(options);
    // The command's note of these is among the progress lines, which a caller may not want.
    for (const auto* paths : {&options.train, &options.also, &options.dev}) {
      list_files(*paths, [&](const std::string& warning) { observer.on_warning(warning); });
    }
    const UnboundThread unbound;
    LoneProcess alone;
    train(options, alone, observer, StopToken());
  } catch (const SharedFailure& failure) {
    observer.rethrow_from_callback();
    std::rethrow_exception(failure.cause);  // There are no other ranks to tell.
  } catch (...) {
    observer.rethrow_from_callback();
    throw;
  }
}

std::string train(const Training& training) {
  TrainOptions options{training.settings};
  set_train_options(options, {train_syntax(), training.options});
  train_in_process(options, training.train ? &*training.train : nullptr,
                   training.dev ? &*training.dev : nullptr,
                   {in_plain_terms(training.on_progress), in_plain_terms(training.on_warning),
                    training.on_epoch, training.poll});
  return options.dry_run ? "" : options.model;
}

}  // namespace arcmix
