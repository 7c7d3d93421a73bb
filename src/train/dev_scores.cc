#include "train/dev_scores.h"

#include "eval/tally.h"
#include "model/annotator.h"

namespace arcmix {
namespace {

struct PrunerCounts {
  std::array<uint64_t, 3> counts{};
  uint64_t& words() { return counts[0]; }
  uint64_t& gold_kept() { return counts[1]; }
  uint64_t& arcs() { return counts[2]; }
};

void count_pruning(const Pipeline& pipeline, std::span<const Token> tokens, PrunerCounts& total,
                   Arena& arena) {
  if (tokens.size() > pipeline.description().piece_length) return;
  const Words words = pipeline.words_of(tokens, arena);
  const Candidates candidates =
      pipeline.pruner().prune({words, arena}, pipeline.pruner_weights(), {}, arena);
  total.words() += tokens.size();
  total.arcs() += candidates.heads.size();
  for (size_t word = 1; word <= tokens.size(); ++word) {
    total.gold_kept() += std::ranges::count(candidates.heads_of(word), tokens[word - 1].head);
  }
}

/// So that a tagger is scored only on what it predicts.
void keep_columns(ColumnSet columns, std::span<Token> tokens) {
  for (Token& token : tokens) {
    if (!columns[kUposColumn]) token.upos = {};
    if (!columns[kXposColumn]) token.xpos = {};
    if (!columns[kFeatsColumn]) token.feats = {};
  }
}

DevResult result_of(const Tally& tally, std::initializer_list<Metric> metrics) {
  DevResult result{{}, 0};
  for (const Metric metric : metrics) {
    const std::optional<double> percent = tally.percent(metric);
    if (!percent) continue;
    result.scores.push_back({kMetricNames[index_of(metric)],
                             metric == Metric::kTags ? "tags" : kMetricTitles[index_of(metric)],
                             *percent});
    result.merit += tally.right(metric);
  }
  return result;
}

}  // namespace

DevResult score_on_dev(const Job& job, const Pipeline& pipeline, Stage stage, Arena& arena) {
  const CorpusSummary& summary = job.dev->summary();
  const Scheme& scheme = pipeline.description().scheme;
  Tally tally;
  PrunerCounts pruning;
  for (uint64_t position = 0; position < summary.sentences; ++position) {
    if (!job.owns_dev(position)) continue;
    const Arena::Scope scope(arena);
    const std::span<Token> gold = job.dev->read(position, arena).tokens;
    offer_single_tag(scheme, summary.format, gold);
    if (stage == Stage::kTagger) keep_columns(scheme.columns, gold);
    const std::span<Token> tokens = arena.allocate<Token>(gold.size());
    std::ranges::copy(gold, tokens.begin());
    if (pipeline.description().has(Stage::kTagger)) pipeline.tag(tokens, false, arena);
    if (stage == Stage::kLabeller) {
      pipeline.labeller().label(pipeline.words_of(tokens, arena), tokens,
                                pipeline.labeller_weights(), arena);
    }
    if (stage == Stage::kPruner) count_pruning(pipeline, tokens, pruning, arena);
    if (stage == Stage::kParser) pipeline.parse({&tokens, 1}, arena);
    tally.add(gold, tokens, usual_convention(summary.format));
  }
  job.cluster.sum(tally.counts());
  job.cluster.sum(pruning.counts);

  switch (stage) {
    case Stage::kTagger:
      return result_of(tally, {Metric::kTags, Metric::kUpos, Metric::kFeats});
    case Stage::kLabeller:
      return result_of(tally, {Metric::kLabel});
    case Stage::kPruner:
      // A worse pruner keeps more gold heads just by keeping more heads, so its last epoch stays.
      return {
          {{"heads_kept", "gold heads kept", percent_of(pruning.gold_kept(), pruning.words())},
           {"heads_per_word", "heads a word", percent_of(pruning.arcs(), pruning.words()) / 100}},
          0};
    default:
      return result_of(tally, {Metric::kUas, Metric::kLas});
  }
}

}  // namespace arcmix
