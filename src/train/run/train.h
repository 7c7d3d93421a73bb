// A whole run of training, from its options to its model: the trainer, what it measures on the dev
// data, and the files that it writes.
#pragma once

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/reporter.h"
#include "base/resources.h"
#include "base/thread_pool.h"
#include "cluster/communicator.h"
#include "learn/options.h"
#include "learn/recipe.h"
#include "learn/walk.h"
#include "model/pipeline.h"
#include "train/data/inputs.h"
#include "train/plan/planning.h"
#include "train/run/predictions.h"

namespace arcmix {

/// A collective. Scores one stage, whose weights are in the pipeline that its trainer has.
DevResult score_on_dev(const EncodedCorpus& dev, const ModelSpec& model, const StageTrainer& stage,
                       Communicator& ranks, DocPool& docs, Reporter& reporter);

/// The scores as a model keeps them, to two decimals.
Record record_of(const DevResult& result);

/// How often each claim was right, by its word's margins. Counts are all that a fit needs, so it
/// does not depend on how ranks and threads shared the sentences.
class MarginCounts {
 public:
  /// Counts what `gold` has an answer for. Threads may call it at once.
  void add(std::span<const Token> gold, std::span<const Token> parsed,
           std::span<const ArcMargins> margins, TagSource tags);
  void sum_over(Communicator& ranks) { ranks.sum(counts_); }

  /// Logistic regression, with each term drawn towards that of `prior` as if by a few dozen words.
  /// A greater margin never gets a smaller probability.
  Calibration fit(Calibration prior) const;

 private:
  static size_t cell_of(TagSource tags, Claim claim, int tree_level, int label_level);
  void refine(TagSource tags, Claim claim, Logistic& curve) const;

  /// For each cell, the wrong ones and then the right ones.
  std::vector<uint64_t> counts_ =
      std::vector<uint64_t>(2 * kTagSources * kClaims * kMarginLevels * kMarginLevels);
};

/// Parses sentences that the pipeline's weights did not learn from, and fits a Calibration to how
/// it fared. Its methods are collectives, and give what a model stores.
class Calibrator {
 public:
  /// `earlier` is from --init-model, and may be null.
  Calibrator(const Pipeline& pipeline, const StoredModel* earlier, Communicator& ranks,
             DocPool& docs, Reporter& reporter)
      : pipeline_(pipeline), earlier_(earlier), ranks_(ranks), docs_(docs), reporter_(reporter) {}

  Record on_dev(const EncodedCorpus& dev);

  /// After a run for calibration. `taggers` give the tags that they predicted for their own
  /// held-out folds.
  Record on_held_out(const Examples& examples, const CorpusSummary& train, Fold held_out,
                     std::span<const StageTrainer* const> taggers);

 private:
  /// Calls `visit(position, doc)` for a sample of the sentences, and fits what it measured.
  template <class Visit>
  Record fit_to_sample(uint64_t sentences, uint64_t words, Visit visit);
  /// Parses a copy of `gold`, and counts `margin_percent` of each margin.
  void measure(std::span<const Token> gold, bool retag, TagSource tags, Score margin_percent,
               const Doc& of_gold);

  const Pipeline& pipeline_;
  const StoredModel* earlier_;
  Communicator& ranks_;
  DocPool& docs_;
  Reporter& reporter_;
  MarginCounts counts_;
};

/// Finds the ranks that hold a job up: those that take over twice as long as the median of the
/// others, both in all and for each word.
class PaceWatch {
 public:
  struct SlowRank {
    uint32_t rank;
    std::string host;
    double factor;  // For each word.
  };
  struct Work {
    double seconds = 0;
    uint64_t words = 0;
  };

  /// Takes each rank's work in an epoch. Short epochs are judged several at a time, and it warns of
  /// a rank only once.
  std::vector<SlowRank> judge(std::span<const Work> in_epoch, const Communicator& ranks,
                              Reporter& reporter);
  /// How many times slower `rank` is for each word; nothing unless it holds the job up.
  static std::optional<double> slowness_of(uint32_t rank, std::span<const Work> all);

 private:
  std::vector<Work> unjudged_;  // Of each rank.
  std::set<uint32_t> named_;
};

struct EpochReport {
  uint64_t words_per_second() const;
  /// Until the end of this stage's run.
  double seconds_left() const;
  /// One line, for people.
  std::string text() const;

  const StageRun& run;
  uint64_t epoch;  // From 1.
  uint64_t epochs;
  uint32_t shards;
  unsigned threads;
  EpochCounts counts;
  RoundCosts costs;
  double seconds;
  double dev_seconds;
  std::vector<DevScore> dev;
  uint64_t weights = 0;
  // Both are those of the largest rank.
  uint64_t resident_bytes = 0;
  uint64_t peak_resident_bytes = 0;
  std::vector<PaceWatch::SlowRank> slow_ranks{};
};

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
  void write(const EpochReport& report, Reporter& reporter);

 private:
  File file_;
  std::string model_name_;
  /// A run that was killed between an epoch's line and its checkpoint does that epoch again.
  std::string last_line_found_;
};

/// Throws if an output cannot be written, or would destroy an input, another output, a file of
/// another kind or what an unfinished run has saved. That should show now, not after hours of
/// training.
void check_outputs(const TrainOptions& options, Reporter& reporter);

/// The files that a run learns from.
std::vector<std::string> sources_of_model(const TrainOptions& options);

/// Those who may read `output`, who are those who can read all sources of the model. It may be
/// empty.
Audience audience_of(const TrainOptions& options, const std::string& output);

/// Asks a run to stop. It is a plain flag so that a signal handler may set it.
using StopToken = std::atomic<bool>;

/// A collective. Trains and writes the model; a dry run ends once its memory is planned. Only the
/// first rank's reporter is told anything, and only on the calling thread.
///
/// When `stop` is set on any rank, all finish their round, save the checkpoint if the options name
/// one, and return false. Before the first round there is nothing to save, and they return at once.
/// What is wrong with the input or the options comes as a SharedFailure on all
/// ranks. Any other exception is this rank's alone, and the caller must abort the job.
bool train(TrainOptions options, Communicator& ranks, Reporter& reporter, const StopToken& stop);

/// Stands between a run and the front's reporter. Only the first rank speaks, and only on the
/// thread that made this. Once the front's reporter has thrown, every thread's `poll` throws too.
class RunReporter final : public Reporter {
 public:
  /// A dry run has nothing but its details to show, so those become notes.
  RunReporter(Reporter& front, bool is_first_rank, bool is_dry_run, const StopToken& stop)
      : front_(is_first_rank ? front : silent_reporter()), is_dry_run_(is_dry_run), stop_(&stop) {}

  void note(std::string_view message) override { pass_on(&Reporter::note, message); }
  void detail(std::string_view message) override {
    pass_on(is_dry_run_ ? &Reporter::note : &Reporter::detail, message);
  }
  void warn(std::string_view message) override { pass_on(&Reporter::warn, message); }
  void end_warnings() override { pass_on(&Reporter::end_warnings); }
  void result(std::string_view text) override { pass_on(&Reporter::result, text); }
  void epoch(const std::string& json) override { pass_on(&Reporter::epoch, json); }

  /// Starts a step of the work. Its `cost` and that of all later work are in the same unit.
  void begin_step(double cost, double cost_afterwards) {
    step_start_ = step_end_.value_or(0);
    step_end_ = step_start_ + (1 - step_start_) * cost / std::max(cost + cost_afterwards, 1.0);
  }
  /// Takes the share of the current step that is done, and passes on the share of the whole run.
  /// That is unknown until the first step begins.
  void progress(const Progress& of_step) override {
    Progress whole{of_step.step, {}};
    if (step_end_)
      whole.share_done = step_start_ + (*step_end_ - step_start_) * of_step.share_done.value_or(0);
    pass_on(&Reporter::progress, whole);
  }

  /// It also throws if the stop token is set, until `leave_stopping_to_the_trainer`.
  void poll() override {
    if (stop_ != nullptr && *stop_) {
      has_stopped_ = true;
      fail("the run was stopped");
    }
    if (has_failed_) std::rethrow_exception(failure_);
    pass_on(&Reporter::poll);
  }
  /// From the first round on, a run has something to save before it stops.
  void leave_stopping_to_the_trainer() { stop_ = nullptr; }
  bool has_stopped() const { return has_stopped_; }

  double seconds_since_start() const { return since_start_.seconds(); }

 private:
  template <class Method, class... News>
  void pass_on(Method method, const News&... news) {
    if (std::this_thread::get_id() != speaker_ || has_failed_) return;
    try {
      (front_.*method)(news...);
    } catch (...) {
      failure_ = std::current_exception();
      has_failed_ = true;
      throw;
    }
  }

  Reporter& front_;
  bool is_dry_run_;
  const StopToken* stop_;
  std::thread::id speaker_ = std::this_thread::get_id();
  Stopwatch since_start_;
  double step_start_ = 0;
  std::optional<double> step_end_;
  std::atomic<bool> has_stopped_ = false;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;  // Set before `has_failed_`, and never again.
};

/// Carries out a plan: for each stage's run, each epoch; for each epoch, its `Rounds`.
class Trainer {
 public:
  /// Allocates all that the memory plan names, and restores the checkpoint if there is one. No
  /// collective.
  Trainer(const TrainOptions& options, TrainingInputs& inputs, const Examples& examples,
          const RunDefinition& definition, const Resources& resources, Communicator& ranks,
          RunReporter& reporter);

  /// A collective. Writes the model and returns true, unless it was stopped.
  bool run(const StopToken& stop);

 private:
  const StageRun& current() const { return *current_; }
  uint32_t epochs() const { return plan_.epochs_of(current(), options_); }
  BestEpoch& best_of(const StageRun& run) { return state_.best[run.name()]; }
  bool is_scored() const { return inputs_.dev && !current().held_out; }
  size_t row_size(const ModelSpec& model) const {
    return find_stage_kind(current().stage)->row_size(model);
  }
  /// The stages whose predictions a run learns from.
  std::vector<const StageTrainer*> stages_before(const StageRun& run) const;

  /// Seeds the current epoch's shuffling and dropout. Runs for calibration change no other run's.
  uint64_t epoch_key() const;
  Calibrator calibrator() {
    return {pipeline_, inputs_.earlier_model.get(), ranks_, docs_, reporter_};
  }

  /// The estimated time of all that follows the current round.
  double time_left() const;

  void resume();
  /// Makes the rounds for the current run, unless those of the last one will do, and its network.
  void lay_out_rounds();
  /// The position of the sentence in a slot of the current epoch.
  std::optional<uint64_t> drawn_at(uint64_t slot) const {
    return draw_order_ ? draw_order_->sentence_at(slot) : slot;
  }
  /// The position of a slot's sentence, if the run learns from it.
  std::optional<uint64_t> sentence_at(uint64_t slot) const;
  void start_run();
  /// Seeds the dropout for a slot of the current epoch.
  uint32_t draw_for(uint64_t slot) const;
  Rounds::Outcome run_sparse_round(const std::function<Rounds::Requests()>& own_requests,
                                   RoundCosts& costs);
  Rounds::Outcome run_network_round(const std::function<Rounds::Requests()>& own_requests,
                                    RoundCosts& costs);
  bool run_epoch(const StopToken& stop);
  void finish_epoch(const RoundCosts& costs, double seconds);
  /// A collective. Adds the figures that only all ranks together have.
  void complete(EpochReport& report);
  void watch_for_divergence();
  BestEpoch snapshot();
  /// Puts a finished run's weights in the pipeline, and works out what later runs and the model
  /// need of it.
  void install(const StageRun& run);
  void write_checkpoint();
  void write_model(const BestEpoch& last, const std::string& path);

  const TrainOptions& options_;
  TrainingInputs& inputs_;
  const Examples& examples_;
  const RunDefinition& definition_;
  const RunPlan& plan_;
  Communicator& ranks_;
  RunReporter& reporter_;
  TimeEstimate estimate_{inputs_.workload(options_), plan_};

  ThreadPool pool_;
  Pipeline pipeline_;
  DocPool docs_;
  Predictions::Stages stages_;
  Predictions predictions_{examples_, stages_, ranks_};
  SharedWeights weights_;
  std::unique_ptr<DenseWeights> network_;  // Null unless the current run is of one.
  KeyBins bins_;
  Schedule schedule_{};
  std::optional<DrawOrder> draw_order_;
  std::unique_ptr<Rounds> rounds_;
  TrainingState state_;
  const StageRun* current_ = plan_.runs.data();
  EpochLog log_;
  PaceWatch pace_;
  Audience model_audience_ = audience_of(options_, ranks_.is_first() ? options_.model : "");
  Audience checkpoint_audience_ =
      audience_of(options_, ranks_.is_first() ? options_.checkpoint : "");
  Stopwatch since_checkpoint_;
  double fewest_errors_ = 100;  // In percent, of any epoch of this run that this process saw.
};

}  // namespace arcmix
