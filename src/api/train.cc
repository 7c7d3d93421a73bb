#include "arcmix/train.h"

#include <thread>

#include "api/stand_ins.h"
#include "cli/train_options.h"
#include "cluster/binding.h"
#include "cluster/copies.h"
#include "cluster/lone_process.h"
#include "train/run/epoch_log.h"
#include "train/run/train.h"

namespace arcmix {
namespace {

/// Passes news to the callbacks. Once one has thrown, every thread throws at its next pulse.
class CallbackObserver final : public TrainingObserver {
 public:
  CallbackObserver(const Training& training, const StandIns& stand_ins)
      : training_(training), stand_ins_(stand_ins) {}

  void on_note(std::string_view line) override {
    call(training_.on_progress, stand_ins_.reword(line));
  }
  void on_warning(std::string_view line) override {
    call(training_.on_warning, stand_ins_.reword(line));
  }
  void on_epoch(const EpochReport& report) override {
    on_note(report.text());
    if (!report.run.is_for_calibration) call(training_.on_epoch, to_json(report));
  }

  void on_pulse() override {
    constexpr double kSecondsBetweenPolls = 0.05;
    if (is_abandoned_) throw Error(kAbandoned);
    if (std::this_thread::get_id() != caller_ || since_poll_.seconds() < kSecondsBetweenPolls) {
      return;
    }
    call(training_.poll);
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

  const Training& training_;
  const StandIns& stand_ins_;
  std::thread::id caller_ = std::this_thread::get_id();
  Stopwatch since_poll_;
  std::exception_ptr thrown_;
  std::atomic<bool> is_abandoned_ = false;
};

TrainOptions read_training(const Training& training, StandIns& stand_ins, const Pulse& pulse) {
  const Command command = describe_train();
  CommandLine line = training.options;
  const Arguments given(command, line);
  GivenFormat format = given.format();
  if (training.train && (training.dev || !given.has("dev")) && format.is_open()) {
    // Nothing is left to recognise, and a guess could be wrong.
    const Format own = common_format(*training.train);
    if (!training.dev || common_format(*training.dev) == own) format = own;
  }
  const auto add = [&](const std::string& option, const std::vector<Sentence>& sentences) {
    if (given.has(option)) fail<UsageError>("give --{} or sentences, not both", option);
    if (given.has("columns")) fail<UsageError>("--columns is for files, and not for sentences");
    const Format written = format.format.value_or(common_format(sentences));
    line.push_back(fmt::format("--{}={}", option,
                               stand_ins.add("<" + option + ">", sentences, written, pulse)));
  };
  if (training.train) add("train", *training.train);
  if (training.dev) add("dev", *training.dev);

  TrainOptions options = read_train_options({command, line});
  options.format = format;
  options.is_embedded = true;
  return options;
}

/// With no other ranks to tell, a failure can come as what it was.
void train_alone(const TrainOptions& options, TrainingObserver& observer) {
  const UnboundThread unbound;
  LoneProcess alone;
  try {
    train(options, alone, observer, StopToken());
  } catch (const SharedFailure& failure) {
    std::rethrow_exception(failure.cause);
  }
}

}  // namespace

std::string train(const Training& training) {
  StandIns stand_ins;
  CallbackObserver observer(training, stand_ins);
  try {
    const TrainOptions options = read_training(training, stand_ins, [&] { observer.on_pulse(); });
    // The command's note of these is among the progress lines, which a caller may not want.
    for (const auto* paths : {&options.train, &options.dev}) {
      list_files(*paths, [&](const std::string& warning) { observer.on_warning(warning); });
    }
    train_alone(options, observer);
    return options.dry_run ? "" : options.model;
  } catch (...) {
    observer.rethrow_from_callback();
    stand_ins.rethrow();
  }
}

}  // namespace arcmix
