#include "train/run/train.h"
#include "api/options.h"
#include "api/training.h"
#include "base/thread_pool.h"
#include "cluster/communicator.h"
#include "cluster/launch.h"
#include "format/summary.h"
#include "learn/options.h"
#include "stages/lstm/lstm.h"

namespace arcmix {
namespace {

static_assert(kMixEveryEpoch == UINT64_MAX, "`epoch` is that option's word for all");

void add_data_options(OptionTable& table, TrainOptions& o) {
  table.add_heading("Data");
  table.add(o.train,
            {"train", "PATH...", "treebank files or folders, or one file from `arcmix encode`"});
  table.add(o.also, {"also", "PATH...",
                     "more data to learn from, such as text that a teacher has labelled"});
  table.add(o.also_spacing, {"also-spacing", "",
                             "learn to split text from --also too, which is split as --train is"});
  table.add(o.dev, {"dev", "PATH...", "score each epoch on this data, and keep the best"});
  table.add(o.format, format_option());
  table.add(o.columns, columns_option());
  table.add(o.skip_invalid, {"skip-invalid", "", "report bad sentences and go on without them"});
  table.add(o.partial, {"partial", "", "learn also from sentences where some or all heads are _"});
  table.add(o.max_length, {"max-length", "N",
                           fmt::format("leave out sentences of more words than this (default: {})",
                                       TrainingOptions().max_length),
                           1, kLongestParse});
}

void add_model_options(OptionTable& table, TrainOptions& o) {
  table.add_heading("Model");
  table.add(o.model, {"model", "FILE", "where to write the model"});
  table.add(o.preset,
            Option::choice("preset", kPresetNames, "trade speed for accuracy (default: standard)"));
  table.add(o.features, {"features", "FILE", "your own feature templates"});
  table.add(
      o.raw_text,
      {"raw-text", "", "add a tokeniser, a tagger and a lemmatiser, so that it parses plain text"});
  table.add(o.exceptions, exceptions_option());
  table.add(o.card,
            {"card", "FILE", "JSON with the language and the sources, for the model's card"});
  table.add(o.lemmas, {"lemmas", "", "add a lemmatiser"});
  table.add(o.tagger, {"tagger", "", "add a tagger, so that the model parses bare words"});
  table.add(o.tagger_only,
            {"tagger-only", "", "train a tagger and no parser; the data needs no trees"});
  table.add(o.lstm,
            {"lstm", "WIDTH", "the LSTM's width, or 0 for none (default: one if there is a tagger)",
             0, Lstm::kMostWidth});
  table.add(o.vectors, {"vectors", "FILE",
                        "learn from word vectors, in the text format of word2vec or GloVe"});
  table.add(o.projective,
            {"projective", "", "never let arcs cross (default: they may if 1% do in the data)"});
  table.add(o.init_model,
            {"init-model", "FILE", "start from an earlier model's templates and weights"});
  table.add(o.full_model,
            {"full-model", "", "keep the smallest weights too, unless they round to 0"});
}

void add_learning_options(OptionTable& table, TrainOptions& o) {
  table.add_heading("Learning");
  table.add(o.epochs, {"epochs", "N",
                       "epochs of the parser, or else the tagger (default: by preset and corpus)",
                       1, 100'000});
  table.add(o.seed, {"seed", "N", "the seed for shuffling and other random choices (default: 1)"});
  table.add(o.learner,
            Option::choice("learner", kLearnerNames,
                           "how a mistake changes the weights (default: passive-aggressive)"));
  table.add(o.shards, {"shards", "N",
                       "parts of the data that learn side by side (default: 64 to 1024, by corpus)",
                       1, 65536});
  table.add(o.mix_every, {"mix-every", "N",
                          "sentences in a round, over all shards (default: 8 to 1024, by corpus)",
                          1, UINT32_MAX, "epoch"});
  table.add(o.mixing,
            Option::choice("mixing", kMixingNames,
                           "divide a change by the shards that made it (the default), or by all"));
}

void add_running_options(OptionTable& table, TrainOptions& o) {
  using Role = Option::Role;
  table.add_heading("Running");
  table.add(o.threads,
            {"threads", "N", "threads on each rank (default: its share of the cores given)", 1,
             kMostThreads});
  table.add(o.memory, Option{"memory", "SIZE",
                             "a rank's ceiling, like 512M (default: its share of the job's limit)"}
                          .as(Role::kByteSize));
  table.add(
      o.max_weights,
      {"max-weights", "N", "evict the smallest weights past this (default: by corpus and --memory)",
       kFewestWeights, kMostWeights});
  table.add(o.dry_run, {"dry-run", "", "print the memory plan and stop"});
  table.add(o.checkpoint, {"checkpoint", "FILE",
                           "save the run after each epoch, and on SIGUSR1 (then exit with 75)"});
  table.add(o.checkpoint_every,
            {"checkpoint-every", "S",
             fmt::format("also save it every S seconds within an epoch (default: {})",
                         kDefaultCheckpointSeconds),
             0, 1'000'000});
  table.add(o.resume, {"resume", "", "carry on from the checkpoint, if there is one"});
  table.add(o.timeout, timeout_option());
  table.add(o.save_every,
            {"save-every", "N", "also write MODEL.epochK every N epochs", 1, 100'000});
  table.add(o.log, {"log", "FILE", "write each epoch's figures as JSON Lines"});
  table.add(o.force, force_option());
  table.add(o.config, Option{"config", "FILE",
                             "read options from lines like `epochs = 5`; the command line wins"}
                          .as(Role::kConfigFile));
}

}  // namespace

OptionTable train_option_table(TrainOptions& options) {
  OptionTable table("train");
  add_data_options(table, options);
  add_model_options(table, options);
  add_learning_options(table, options);
  add_running_options(table, options);
  table.add_hint("output", "did you mean ⟦--model⟧?");
  return table;
}

void settle_train_options(TrainOptions& options) {
  const auto refuse = [](bool is_wrong, const char* message) {
    if (is_wrong) throw UsageError(message);
  };
  refuse(options.train.empty() && !options.train_sentences, "⟦--train⟧ is required");
  refuse(options.model.empty() && options.model_file == nullptr && !options.dry_run,
         "⟦--model⟧ is required");
  refuse(!options.train.empty() && options.train_sentences,
         "give ⟦--train⟧ or sentences, not both");
  refuse(!options.dev.empty() && options.dev_sentences, "give ⟦--dev⟧ or sentences, not both");
  refuse(!options.columns.empty() && (options.train_sentences || options.dev_sentences),
         "⟦--columns⟧ is for files, and not for sentences");
  const bool continues = !options.init_model.empty() || options.init_model_file != nullptr;
  refuse(continues && !options.features.empty(),
         "⟦--init-model⟧ keeps the templates of that model; leave out ⟦--features⟧");
  refuse(continues && !options.vectors.empty(),
         "⟦--init-model⟧ keeps what that model has of vectors; leave out ⟦--vectors⟧");
  refuse(!options.exceptions.empty() && !options.raw_text && !continues,
         "⟦--exceptions⟧ needs ⟦--raw-text⟧");
  refuse(options.also_spacing && ((!options.raw_text && !continues) ||
                                  (options.also.empty() && !options.also_sentences)),
         "⟦--also-spacing⟧ needs ⟦--also⟧ and ⟦--raw-text⟧");
  refuse(options.resume && options.checkpoint.empty(), "⟦--resume⟧ needs ⟦--checkpoint FILE⟧");
  refuse(options.checkpoint_every && options.checkpoint.empty(),
         "⟦--checkpoint-every⟧ needs ⟦--checkpoint FILE⟧");
  given_format(options.format, options.columns);
  train_option_table(options).check_ranges();
  options.tagger = options.tagger || options.tagger_only || options.raw_text;
}

void CallbackReporter::note(std::string_view message) { tell(on_progress_, message); }
void CallbackReporter::warn(std::string_view message) { tell(on_warning_, message); }

void CallbackReporter::tell(const Callback& listener, std::string_view message) {
  std::unique_lock lock(mutex_);
  untold_.emplace_back(&listener, message);
  if (!is_callers_thread()) return;
  const auto due = std::exchange(untold_, {});
  lock.unlock();
  if (bar_) bar_->finish();
  for (const auto& [own, text] : due) {
    if (*own) (*own)(text);
    if (own == &on_progress_) since_note_.restart();
  }
}

void CallbackReporter::epoch(const std::string& json) {
  if (on_epoch_) on_epoch_(json);
}

void CallbackReporter::progress(const Progress& progress) {
  if (bar_) return bar_->progress(progress);
  if (!is_callers_thread()) return;
  constexpr double kShortestSilence = 2;
  constexpr double kLongestSilence = 60;
  const double silence = std::clamp(since_start_.seconds() / 4, kShortestSilence, kLongestSilence);
  if (since_note_.seconds() < silence) return;
  note(progress.share_done
           ? fmt::format("{}, {:.0f}% done", progress.step, 100 * *progress.share_done)
           : progress.step);
}

void CallbackReporter::poll() {
  constexpr double kSecondsBetweenPolls = 0.05;
  if (!poll_ || !is_callers_thread() || since_poll_.seconds() < kSecondsBetweenPolls) return;
  poll_();
  since_poll_.restart();
}

bool train_in_job(const TrainOptions& options, Communicator& ranks, Reporter& reporter,
                  const std::atomic<bool>& stop) {
  const StopToken never = false;  // Without a checkpoint, stopping would lose the run.
  return train(options, ranks, reporter, options.checkpoint.empty() ? never : stop);
}

void train_in_process(TrainOptions options, const std::map<std::string, HeldSentences>& held,
                      Reporter& reporter) {
  try {
    if (held.contains("train")) options.train_sentences = held.at("train").as_list(options.format);
    if (held.contains("dev")) options.dev_sentences = held.at("dev").as_list(options.format);
    if (held.contains("also")) options.also_sentences = held.at("also").as_list();
    options.is_embedded = true;
    settle_train_options(options);
    // The command's note of these is among the progress lines, which a caller may not want.
    for (const auto* paths : {&options.train, &options.also, &options.dev}) {
      list_files(*paths, reporter);
    }
    const UnboundThread unbound;
    LoneProcess alone;
    train(options, alone, reporter, StopToken());
  } catch (const SharedFailure& failure) {
    std::rethrow_exception(failure.cause);  // There are no other ranks to tell.
  }
}

std::string train(const Training& training) {
  TrainOptions options{training.settings};
  train_option_table(options).read(training.options);
  const auto in_plain_terms = [](const CallbackReporter::Callback& listener) {
    return [&listener](const std::string& marked) {
      if (listener) listener(without_marks(marked));
    };
  };
  CallbackReporter reporter(in_plain_terms(training.on_progress),
                            in_plain_terms(training.on_warning), training.on_epoch, training.poll);
  std::map<std::string, HeldSentences> held;
  if (training.train) held.emplace("train", *training.train);
  if (training.dev) held.emplace("dev", *training.dev);
  train_in_process(options, held, reporter);
  return options.dry_run ? "" : options.model;
}

}  // namespace arcmix
