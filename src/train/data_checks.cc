#include "train/data_checks.h"

#include "eval/tally.h"
#include "model/annotator.h"
#include "model/column_usage.h"

namespace arcmix {
namespace {

/// The dev data's analyses with their tags where the model will look for them.
std::vector<Analysis> as_offered(const CorpusSummary& dev, const Scheme& scheme) {
  std::vector<Analysis> analyses = dev.analyses;
  if (!takes_single_tag_as_upos(scheme, dev.format)) return analyses;
  for (Analysis& analysis : analyses) {
    if (analysis.upos.empty()) std::swap(analysis.upos, analysis.xpos);
  }
  return analyses;
}

void check_dev_for_tagger(const ColumnUsage& usage, const std::string& name,
                          const Description& model, Progress& progress) {
  const ColumnSet predicted = model.scheme.columns;
  for (const Column column : {kUposColumn, kXposColumn}) {
    if (predicted[column] && usage.having[column] > 0) return;
  }
  const std::string lack =
      fmt::format("{}: the dev data has no {} to score the tagger on", name,
                  kColumnNames[predicted[kUposColumn] ? kUposColumn : kXposColumn]);
  if (!model.has(Stage::kParser)) throw Error(lack);
  progress.warn(lack + ", so its last epoch is kept");
}

void check_dev_for_parser(const ColumnUsage& usage, const std::string& name,
                          const Description& model, Progress& progress) {
  const ColumnSet lacking = model.templates.columns_used(model.scheme) & ~usage.usable();
  for (const Column column : {kUposColumn, kXposColumn, kLemmaColumn, kFeatsColumn}) {
    if (!lacking[column]) continue;
    const std::string lack = fmt::format("{}: the dev data lacks {}, which the training data has",
                                         name, kColumnNames[column]);
    if ((column == kUposColumn || column == kXposColumn) && usage.having[column] == 0) {
      fail("{}; give both the same columns, or train with --tagger", lack);
    }
    progress.warn(lack + ", so its scores will be low");
  }
}

}  // namespace

void check_sentences(const CorpusSummary& train, const TrainOptions& options, Progress& progress) {
  const uint64_t long_words = train.words - train.words_up_to(options.max_length);
  const std::string set_aside = fmt::format(
      "{} sentences with {} words are longer than --max-length {}",
      train.sentences - train.sentences_up_to(options.max_length), long_words, options.max_length);
  if (2 * long_words > train.words) {
    fail("{}: {}, which is most of the words; split documents into sentences, or raise the limit",
         options.train.front(), set_aside);
  }
  if (long_words > 0) progress.warn(set_aside + ", and are set aside");
  if (train.untokenised_words > train.words / 50) {
    progress.warn(
        fmt::format("the vocabulary looks untokenised: {:.1f}% of the words end in punctuation or "
                    "are very long",
                    percent_of(train.untokenised_words, train.words)));
  }
}

void check_columns(const CorpusSummary& train, const Description& model, Progress& progress) {
  const ColumnUsage usage(train.analyses);
  for (const Column column : {kUposColumn, kXposColumn, kLemmaColumn}) {
    if (usage.nearly_always()[column] || usage.having[column] <= usage.words / 50) continue;
    if (column == kLemmaColumn && model.has(Stage::kTagger)) continue;
    progress.warn(fmt::format("only {:.0f}% of the training words have {}{}",
                              percent_of(usage.having[column], usage.words), kColumnNames[column],
                              model.scheme.columns[column] ? "" : ", so the model leaves it out"));
  }
  if (!model.scheme.has_tags()) {
    progress.warn("the training data has no tags, so the parser will see only words");
  }
}

void check_dev(const CorpusSummary& dev, const std::string& name, const Description& model,
               Progress& progress) {
  const std::vector<Analysis> analyses = as_offered(dev, model.scheme);
  const auto check = model.has(Stage::kTagger) ? check_dev_for_tagger : check_dev_for_parser;
  check(ColumnUsage(analyses), name, model, progress);

  const ColumnCheck columns(model);
  uint64_t foreign = 0;
  for (const Analysis& analysis : analyses) {
    foreign += columns.is_foreign(analysis.upos, analysis.xpos) ? analysis.count : 0;
  }
  if (2 * foreign > dev.words) {
    progress.warn(name + ": most of the dev data's tags are not in the training data");
  }
}

}  // namespace arcmix
