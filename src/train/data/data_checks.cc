#include "doc/doc.h"
#include "eval/tally.h"
#include "format/summary.h"
#include "learn/walk.h"
#include "model/column_check.h"
#include "train/data/inputs.h"
#include "train/data/loader.h"
#include "train/plan/checkpoint.h"
#include "train/plan/planning.h"

namespace arcmix {
namespace {

/// The dev data's analyses with their tags where the model will look for them.
std::vector<Analysis> as_offered(const CorpusSummary& dev, const ModelSpec& model) {
  std::vector<Analysis> analyses = dev.analyses;
  const ColumnUsage usage(analyses);
  if (swaps_tags(model, dev.format, usage.having[kUposColumn] > 0, usage.having[kXposColumn] > 0)) {
    for (Analysis& analysis : analyses) std::swap(analysis.upos, analysis.xpos);
  }
  return analyses;
}

void check_dev_for_tagger(const ColumnUsage& usage, const std::string& name, const ModelSpec& model,
                          Reporter& reporter) {
  const ColumnSet predicted = model.schema.columns;
  for (const Column column : {kUposColumn, kXposColumn}) {
    if (predicted[column] && usage.having[column] > 0) return;
  }
  const std::string lack =
      fmt::format("{}: the dev data has no {} to score the tagger on", name,
                  kColumnNames[predicted[kUposColumn] ? kUposColumn : kXposColumn]);
  if (!model.parses()) throw Error(lack);
  reporter.warn(lack + ", so its last epoch is kept");
}

void check_dev_for_parser(const ColumnUsage& usage, const std::string& name, const ModelSpec& model,
                          Reporter& reporter) {
  const ColumnSet lacking = model.templates.columns_used(model.schema) & ~usage.usable();
  for (const Column column : {kUposColumn, kXposColumn, kLemmaColumn, kFeatsColumn}) {
    if (!lacking[column]) continue;
    const std::string lack = fmt::format("{}: the dev data lacks {}, which the training data has",
                                         name, kColumnNames[column]);
    if ((column == kUposColumn || column == kXposColumn) && usage.having[column] == 0) {
      fail("{}; give both the same columns, or train with ⟦--tagger⟧", lack);
    }
    reporter.warn(lack + ", so its scores will be low");
  }
}

void report_sharing(const Workload& work, const Schedule& schedule, uint32_t ranks,
                    Reporter& reporter) {
  const TrainOptions& options = work.options;
  reporter.note(fmt::format("{} sentences, {} words, in {} shards on {} rank{}",
                            work.train.sentences, work.train.words, schedule.shards, ranks,
                            ranks == 1 ? "" : "s"));
  if (ranks > schedule.shards) {
    reporter.warn(fmt::format("there are more ranks than shards, so {} will have no sentences{}",
                              ranks - schedule.shards,
                              work.shards() < work.train.sentences ? "; raise ⟦--shards⟧" : ""));
  }
  const uint64_t asked = options.mix_every.value_or(kMixEveryEpoch);
  if (asked == kMixEveryEpoch || asked == schedule.round_length()) return;
  reporter.warn(
      fmt::format("⟦--mix-every⟧ {} becomes {}, as {}", asked, schedule.round_length(),
                  schedule.rounds() == 1
                      ? "a round is at most an epoch"
                      : fmt::format("each of the {} shards takes as many sentences in a round",
                                    schedule.shards)));
}

/// Says what each run takes from the two sources.
void report_shares(const Workload& work, const RunPlan& plan, Reporter& reporter) {
  reporter.note(fmt::format("⟦--also⟧ has {}, {}", count_of(work.also->sentences, "sentence"),
                            count_of(work.also->words, "word")));
  for (const StageRun& run : plan.runs) {
    if (run.held_out) continue;
    if (!run.draws) {
      reporter.detail(fmt::format("the {} learns from ⟦--train⟧ alone", run.name()));
      continue;
    }
    const auto passes = [&](uint64_t drawn, const CorpusSummary& source) {
      return static_cast<double>(drawn * plan.epochs_of(run, work.options)) /
             static_cast<double>(source.sentences);
    };
    reporter.detail(fmt::format(
        "the {} draws {} sentences of ⟦--train⟧ and {} of ⟦--also⟧ in an epoch, which makes {:.1f} "
        "and {:.1f} passes",
        run.name(), run.draws->train, run.draws->also, passes(run.draws->train, work.train),
        passes(run.draws->also, *work.also)));
  }
}

/// Sentences that are too long to train on, and words that look untokenised.
void check_sentences(const CorpusSummary& train, const TrainOptions& options, Reporter& reporter) {
  const uint64_t long_words = train.words - train.words_up_to(options.max_length);
  const std::string set_aside = fmt::format(
      "{} sentences with {} words are longer than ⟦--max-length⟧ {}",
      train.sentences - train.sentences_up_to(options.max_length), long_words, options.max_length);
  if (sets_aside_most_words(train, options.max_length)) {
    fail("{}: {}, which is most of the words; split documents into sentences, or raise the limit",
         options.train.front(), set_aside);
  }
  if (long_words > 0) reporter.warn(set_aside + ", and are set aside");
  if (train.missing_heads > 0 && !options.tagger_only) {
    reporter.note(fmt::format("{} of the words have a head, and {} sentences a whole tree",
                              train.arcs(), train.sentences_with_trees));
  }
  if (train.untokenised_words > train.words / 50) {
    reporter.warn(
        fmt::format("the vocabulary looks untokenised: {:.1f}% of the words end in punctuation or "
                    "are very long",
                    percent_of(train.untokenised_words, train.words)));
  }
}

/// Columns that only part of the training data fills.
void check_columns(const CorpusSummary& train, const ModelSpec& model, Reporter& reporter) {
  const ColumnUsage usage(train.analyses);
  for (const Column column : {kUposColumn, kXposColumn, kLemmaColumn}) {
    if (usage.nearly_always()[column] || usage.having[column] <= usage.words / 50) continue;
    if (column == kLemmaColumn && model.tags()) continue;
    reporter.warn(fmt::format("only {:.0f}% of the training words have {}{}",
                              percent_of(usage.having[column], usage.words), kColumnNames[column],
                              model.schema.columns[column] ? "" : ", so the model leaves it out"));
  }
  if (!model.schema.has_tags()) {
    reporter.warn("the training data has no tags, so the parser will see only words");
  }
}

void check_labels(const ModelSpec& model, Reporter& reporter) {
  const auto any_on = [&](uint64_t Label::*count) {
    return std::ranges::any_of(
        model.labels, [&](const Label& label) { return !label.name.empty() && label.*count > 0; });
  };
  if (model.parses() && any_on(&Label::on_others) && !any_on(&Label::on_root)) {
    reporter.warn("no root in the training data has a label, so the model cannot learn theirs");
  }
}

/// Dev data whose scores would say little about the model, and so pick its best epoch blindly.
void check_dev(const CorpusSummary& dev, const std::string& name, const ModelSpec& model,
               Reporter& reporter) {
  const std::vector<Analysis> analyses = as_offered(dev, model);
  const auto check = model.tags() ? check_dev_for_tagger : check_dev_for_parser;
  check(ColumnUsage(analyses), name, model, reporter);

  const ForeignTags tags(model);
  uint64_t foreign = 0;
  for (const Analysis& analysis : analyses) {
    const bool is_foreign =
        tags.is_unknown(kUposColumn, analysis.upos) || tags.is_unknown(kXposColumn, analysis.xpos);
    foreign += is_foreign ? analysis.count : 0;
  }
  if (2 * foreign > dev.words) {
    fail(
        "{}: most of the dev data's tags are not in the training data, so it cannot pick the best "
        "epoch; give dev data with the same tag set, or none",
        name);
  }
}

}  // namespace

void check_data(const Workload& work, const RunDefinition& run, uint32_t ranks,
                Reporter& reporter) {
  report_sharing(work, run.plan.schedule_of(run.plan.main_run()), ranks, reporter);
  if (work.also != nullptr) report_shares(work, run.plan, reporter);
  check_sentences(work.train, work.options, reporter);
  check_columns(work.train, run.spec, reporter);
  check_labels(run.spec, reporter);
  if (work.dev != nullptr) check_dev(*work.dev, work.options.dev.front(), run.spec, reporter);
}

void check_dev_overlap(const TrainingInputs& inputs, const TrainOptions& options,
                       Communicator& ranks, ThreadPool& pool, Reporter& reporter) {
  constexpr size_t kFewestTellingWords = 5;  // Shorter sentences recur by chance.
  const CorpusSummary& dev = inputs.dev->summary();
  const bool is_telling = 2 * dev.sentences_up_to(kFewestTellingWords - 1) < dev.sentences;
  SentenceSet sample;
  std::vector<uint64_t> found;
  const auto look = [&](uint64_t position, Worker& worker) {
    if (!owns_training_sentence(position, shards_for(options), ranks)) return;
    const std::span<const Row> words = inputs.train->read(position, worker.arena).tokens;
    if (!options.tagger_only && count_heads(words) == 0) return;  // It gives no answer away.
    if (const std::optional<size_t> number = sample.find(words))
      std::atomic_ref(found[*number]).store(1);
  };
  ranks.fail_as_one([&] {
    sample = {*inputs.dev, kSampleOfASource, is_telling ? kFewestTellingWords : 1, reporter};
    found.resize(sample.size());
    walk_sentences(inputs.train->summary().sentences, "compared", reporter, pool, look);
  });
  require_agreement({{"dev.fingerprint", dev.fingerprint}}, ranks);  // So their samples are alike.
  if (sample.size() == 0) return;
  ranks.max(found);
  const auto shared = static_cast<size_t>(std::ranges::count(found, 1));
  if (is_telling ? 4 * shared <= sample.size() : shared < sample.size()) return;
  const std::string message = fmt::format(
      "{}: the training data holds about {}% of these dev sentences, so the dev scores and the "
      "model's confidence would be too high; leave them out of ⟦--train⟧, or give other dev data",
      options.dev.front(), 100 * shared / sample.size());
  ranks.fail_as_one([&] {
    if (2 * shared > sample.size()) throw Error(message);
  });
  reporter.warn(message);
}

}  // namespace arcmix
