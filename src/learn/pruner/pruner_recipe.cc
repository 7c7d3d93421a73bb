#include "learn/pruner/pruner_recipe.h"

#include <numeric>

#include "decode/eisner.h"
#include "doc/doc.h"
#include "learn/recipe.h"
#include "stages/lstm/lstm.h"
#include "stages/part_scorer.h"
#include "stages/pruner/pruner.h"
#include "stages/tagger/tagger.h"

namespace arcmix {
namespace {

/// A head with less than one in so many of the probability is not worth an update.
constexpr int64_t kSmallestShare = 32;

class PrunerTrainer final : public StageTrainer {
 public:
  explicit PrunerTrainer(const Pipeline& pipeline)
      : pipeline_(pipeline),
        pruner_(pipeline.stage<Pruner>()),
        inputs_(pipeline.spec()),
        candidates_(pipeline) {}

  Update learn(const Example& example, const Step& step, Arena& arena) const override {
    const size_t heads = count_heads(example.tokens);
    if (heads == 0) return {};
    const PrunerGradient gradient = pruner_gradient(
        pruner_, pipeline_.spec().crossing, inputs_.input(example.tokens, arena), step.weights,
        tree_of(example.tokens, arena), GradientStep::from(step.run.settings), arena);
    return {sum_by_key(gradient.terms, arena), heads, gradient.wrong_heads};
  }

  void score_dev(const DevSentence& sentence, StageCounts& counts, Arena& arena) const override {
    candidates_.score_dev(sentence, counts, arena);
  }

  /// A worse pruner keeps more gold heads just by keeping more heads, so no epoch has a total.
  DevResult dev_result(const StageCounts& counts) const override {
    return {CandidateStore::dev_scores(counts)};
  }

  void store_prediction(const Example& example, const StageRun& run, StageCounts& counts,
                        Arena& arena) override {
    candidates_.store(example, {}, run, counts, arena);
  }

  std::optional<std::string> warning(const StageCounts& counts) const override {
    constexpr double kSoundPercent = 96;
    const double kept = CandidateStore::gold_heads_kept(counts);
    if (kept >= kSoundPercent) return std::nullopt;
    return fmt::format(
        "the pruner keeps only {:.1f}% of the heads that it was trained on, and no parse can have "
        "the others; check that the trees are consistent, and any ⟦--max-weights⟧, ⟦--mixing⟧, "
        "⟦--mix-every⟧ or [pruner] templates",
        kept);
  }

  void recall_prediction(Example& example, Arena& arena) const override {
    candidates_.recall(example, arena);
  }

  SpillFile* predictions() override { return &candidates_.file(); }

 private:
  const Pipeline& pipeline_;
  const Pruner& pruner_;
  ParserInputMaker inputs_;
  CandidateStore candidates_;
};

void configure_pruner(const Tuning& tuning, ModelSpec& model) {
  if (model.templates[Section::kArc].empty()) return;
  if (model.has(Pruner::kName)) {
    // New data may have crossing arcs, or be large, where that of --init-model was not.
    Pruner::Settings settings = Pruner::Settings::from(model.settings_of(Pruner::kName));
    settings.beam = widest(settings.beam, tuning.pruner_beam(model.crossing));
    model.stages[std::string(Pruner::kName)] = settings.record();
    return;
  }
  // Until the counting pass, only neighbours are allowed.
  const Pruner::Settings settings{.beam = tuning.pruner_beam(model.crossing),
                                  .crossing_penalty = kOne,
                                  .sibling_pairs_per_word = 128,
                                  .longest_arcs = std::vector<uint8_t>(ArcLengths::kSlots, 1)};
  model.stages[std::string(Pruner::kName)] = settings.record();
}

void count_arc_lengths(const Tuning& tuning, const CountingPass& pass, ModelSpec& model) {
  if (model.has(Lstm::kName)) return;
  ArcLengths::Histogram histogram;
  pass.walk([&](const Example& sentence) { histogram.add(sentence.tokens); });
  pass.ranks.sum(histogram.counts());
  Pruner::Settings settings = Pruner::Settings::from(model.settings_of(Pruner::kName));
  std::ranges::transform(settings.longest_arcs, histogram.limits(tuning.size.arcs()),
                         settings.longest_arcs.begin(), std::ranges::max);
  model.stages[std::string(Pruner::kName)] = settings.record();
}

/// Rounds the smallest of `shares` to nothing, and gives what is left of their `total`.
int64_t drop_small_shares(std::span<Score> shares, int64_t total) {
  int64_t left = total;
  for (Score& share : shares) {
    if (share * kSmallestShare < total) left -= std::exchange(share, 0);
  }
  return left;
}

/// Whether the lists that `CandidateStore::store` joins are whole, and point only into the
/// sentence.
bool fits_sentence(std::span<const uint16_t> stored, size_t positions) {
  if (stored.size() <= 2 * positions) return false;
  const size_t arcs = stored[2 * positions];
  const auto is_position = [&](uint16_t head) { return head < positions; };
  return stored.size() == 2 * (positions + arcs) + 1 &&
         std::ranges::all_of(stored.first(positions), is_position) &&
         std::ranges::is_sorted(stored.subspan(positions, positions + 1)) &&
         std::ranges::all_of(stored.subspan(2 * positions + 1, arcs), is_position);
}

}  // namespace

Beam widest(Beam one, Beam other) {
  return {std::max(one.most_heads, other.most_heads), std::max(one.margin, other.margin)};
}

Tree tree_of(std::span<const Token> tokens, Arena& arena) {
  BoundedList<Position> heads(arena, tokens.size() + 1);
  static_assert(static_cast<Position>(kNoHead) == kAnyHead);
  heads.push_back(0);
  for (const Token& token : tokens) heads.push_back(static_cast<Position>(token.head));
  return heads.items();
}

Tree guess_whole_tree(const Pipeline& pipeline, std::span<const Token> tokens,
                      const Encoding& encoding, Arena& arena) {
  const Tree whole = arena.allocate<Position>(tokens.size() + 1);
  const Arena::Scope scope(arena);
  const auto& pruner = pipeline.stage<Pruner>();
  const GivenArcs given(given_heads(tokens, 0, tokens.size(), pipeline.spec(), arena), arena);
  const ParserInput input = ParserInputMaker(pipeline.spec()).input(tokens, arena, encoding);
  const ArcMatrix arcs = pruner.score_arcs({pruner.layout(), input, pruner.weights(), {}, arena},
                                           input, given.heads, arena);
  restrict_to(given.projective, arcs);
  std::ranges::copy(best_projective_tree(arcs, arena), whole.begin());
  if (pipeline.spec().crossing) impose(given.heads, arcs, whole, arena);
  return whole;
}

CandidateStore::CandidateStore(const Pipeline& pipeline)
    : pipeline_(pipeline), pruner_(pipeline.stage<Pruner>()), inputs_(pipeline.spec()) {}

void CandidateStore::score_dev(const DevSentence& sentence, StageCounts& counts,
                               Arena& arena) const {
  const std::span<Token> tokens = sentence.tokens();
  const Batch batch = pipeline_.run_stages(
      {.parse = false, .retag = true, .last_stage = Tagger::kName}, sentence.doc);
  if (tokens.size() > pipeline_.spec().piece_length) return;
  const Candidates candidates =
      pruner_.prune(inputs_.input(tokens, arena, batch.encoding_of(0)), pruner_.weights(), arena);
  counts.own[kWords] += tokens.size();
  counts.own[kGoldHeads] += count_heads(tokens);
  counts.own[kGoldKept] += candidates.count_arcs_of(tree_of(tokens, arena));
  counts.own[kAllKept] += candidates.heads.size();
}

std::vector<DevScore> CandidateStore::dev_scores(const StageCounts& counts) {
  const auto& own = counts.own;
  return {{"heads_kept", "gold heads kept", percent_of(own[kGoldKept], own[kGoldHeads])},
          {"heads_per_word", "heads a word", percent_of(own[kAllKept], own[kWords]) / 100}};
}

void CandidateStore::store(const Example& example, const Encoding& encoding, const StageRun& run,
                           StageCounts& counts, Arena& arena) {
  if (!has_any_arc(example.tokens)) return;
  const ConstTree target = target_of(example.tokens, encoding, arena);
  const Candidates candidates = pruner_.prune_beside(
      target, training_beam(run), inputs_.input(example.tokens, arena, encoding), pruner_.weights(),
      counts.own[kGoldKept], arena);
  counts.own[kWords] += example.tokens.size();
  const auto stored = arena.allocate<uint16_t>(target.size() + candidates.first_arc.size() +
                                               2 * candidates.heads.size());
  auto next = stored.begin();
  for (const auto list : {target, candidates.first_arc, candidates.heads, candidates.slacks}) {
    next = std::ranges::copy(list, next).out;
  }
  candidates_.put(example.position, stored);
}

double CandidateStore::gold_heads_kept(const StageCounts& counts) {
  return percent_of(counts.own[kGoldKept], counts.own[kWords]);
}

void CandidateStore::recall(Example& example, Arena& arena) const {
  if (!has_any_arc(example.tokens)) return;
  const std::span<uint16_t> stored = candidates_.get<uint16_t>(example.position, arena);
  const size_t positions = example.tokens.size() + 1;
  Record::require(fits_sentence(stored, positions), "predictions");
  example.target = stored.first(positions);
  const std::span<uint16_t> by_arc = stored.subspan(2 * positions + 1);
  const size_t arcs = stored[2 * positions];
  example.candidates = {stored.subspan(positions, positions + 1), by_arc.first(arcs),
                        by_arc.subspan(arcs, arcs)};
  if (has_all_heads(example.tokens)) return;
  const Tree given = given_heads(example.tokens, 0, positions - 1, pipeline_.spec(), arena);
  for (size_t word = 1; word < positions; ++word) {
    if (given[word] != example.target[word]) given[word] = kAnyHead;
    example.tokens[word - 1].head = example.target[word];
  }
  example.given = given;
}

Beam CandidateStore::training_beam(const StageRun& run) const {
  if (run.settings.find(StageRun::kTrainingHeads) == nullptr) return pruner_.beam();
  return widest(
      pruner_.beam(),
      {static_cast<uint32_t>(run.settings.number(StageRun::kTrainingHeads, 1, kMostHeads)),
       static_cast<Score>(run.settings.number(StageRun::kTrainingMargin, 0, kMaxWeight))});
}

/// A projective parser learns the projective tree nearest to gold, as it can never reach gold.
ConstTree CandidateStore::target_of(std::span<const Token> tokens, const Encoding& encoding,
                                    Arena& arena) const {
  if (!has_all_heads(tokens)) return guess_whole_tree(pipeline_, tokens, encoding, arena);
  const Tree gold = tree_of(tokens, arena);
  const bool reachable =
      pipeline_.spec().crossing || count_crossing_arcs(heads_of(tokens, arena), arena) == 0;
  return reachable ? gold : projectivise(gold, arena);
}

GradientStep GradientStep::from(const Record& record) {
  return {static_cast<Weight>(record.number(StageRun::kStepSize, 1, kOne)),
          record.get<bool>(StageRun::kIsBalanced)};
}

PrunerGradient pruner_gradient(const Pruner& pruner, bool crossing, const ParserInput& input,
                               const WeightView& weights, ConstTree gold, GradientStep step,
                               Arena& arena) {
  const size_t words = input.words.size();
  const PartScorer scorer(pruner.layout(), input, weights, {}, arena);
  const ArcMatrix own_scores = pruner.score_arcs(scorer, input, gold, arena);

  // Max-marginals stand in for marginals, so that the weights learn to lean on the tree's shape.
  const ArcMatrix arcs = crossing ? own_scores : max_marginals(own_scores, arena).best_with;
  const size_t most_parts = words * (std::min<size_t>(words, kSmallestShare) + 1);
  BoundedList<Part> parts(arena, most_parts);
  BoundedList<Weight> steps(arena, most_parts);
  size_t wrong_heads = 0;
  for (size_t word = 1; word <= words; ++word) {
    if (is_open(gold[word])) continue;
    const std::span<Score> shares = arcs.heads_of(word);
    const auto likeliest = static_cast<size_t>(std::ranges::max_element(shares) - shares.begin());
    const Score best = shares[likeliest];
    wrong_heads += shares[gold[word]] < best ? 1 : 0;
    int64_t total = 0;
    for (Score& share : shares) {
      total += share = static_cast<Score>(power_of_half(input.scale.in_weights(best - share)));
    }

    if (step.balanced) total = drop_small_shares(shares, total);
    if (total == 0) {
      // No head stands out, as in a long sentence at the start, so the likeliest takes all.
      total = shares[likeliest] = kOne;
    }

    const size_t first = steps.size();
    Weight* gold_step = nullptr;
    for (size_t head = 0; head <= words; ++head) {
      const int64_t share = (head == gold[word] ? total : 0) - shares[head];
      if (std::abs(share) * kSmallestShare < total) continue;
      parts.push_back(input.arc(head, word));
      steps.push_back(static_cast<Weight>(step.size * share / total));
      if (head == gold[word]) gold_step = &steps.items().back();
    }
    if (!step.balanced || gold_step == nullptr) continue;
    *gold_step -= std::reduce(steps.items().begin() + first, steps.items().end());  // Rounding.
  }

  const KeyGroups groups = scorer.keys(parts.items(), arena);
  const std::span<KeyWeight> terms = arena.allocate<KeyWeight>(groups.keys.size());
  for (size_t part = 0, key = 0; part < parts.size(); ++part) {
    for (; key < groups.ends[part]; ++key) terms[key] = {groups.keys[key], steps.items()[part]};
  }
  return {terms, wrong_heads};
}

StageRecipe pruner_recipe() {
  return {.configure = configure_pruner,
          .make_trainer = make_trainer<PrunerTrainer>,
          .count = count_arc_lengths,
          .learns_from_arcs = true,
          .completes_trees = true};
}

}  // namespace arcmix
