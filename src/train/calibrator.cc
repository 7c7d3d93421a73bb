#include "train/calibrator.h"

#include "base/hash.h"
#include "corpus/tree.h"
#include "pipeline/model_input.h"
#include "train/inputs.h"
#include "train/walk.h"

namespace arcmix {

template <class Visit>
Record Calibrator::fit_to_sample(uint64_t sentences, uint64_t words, Visit visit) {
  constexpr uint64_t kEnoughWords = 30'000;
  counts_ = {};
  walk_sentences(sentences, "calibrated on", progress_, pool_,
                 [&](uint64_t position, Worker& worker) {
                   const bool is_sampled = hash_number(position, 0) % (words + 1) <= kEnoughWords;
                   if (is_sampled) visit(position, worker.arena);
                 });
  counts_.sum_over(ranks_);
  const bool inherits = earlier_ != nullptr && earlier_->spec.is_calibrated();
  return counts_.fit(inherits ? Calibration(earlier_->spec.calibration) : Calibration()).record();
}

void Calibrator::measure(std::span<const Token> gold, bool retag, TagSource tags,
                         Score margin_percent, Arena& arena) {
  // Margins take a second chart, for which the longest sentences leave no room in the arena.
  constexpr size_t kLongest = 100;
  if (gold.size() > kLongest || !has_any_arc(gold)) return;
  const Arena::Scope scope(arena);
  const std::span<Token> tokens = arena.allocate<Token>(gold.size());
  std::ranges::copy(gold, tokens.begin());
  const Batch batch =
      pipeline_.run_stages({.retag = retag, .confidence = true}, {&tokens, 1}, arena);
  for (ArcMargins& word : batch.margins[0]) {
    word = {word.tree * margin_percent / 100, word.label * margin_percent / 100};
  }
  counts_.add(gold, tokens, batch.margins[0], batch.rewrites[0].tags ? TagSource::kTagger : tags);
}

Record Calibrator::on_dev(const EncodedCorpus& dev) {
  constexpr Score kAsTheyAre = 100;
  const CorpusSummary& summary = dev.summary();
  return fit_to_sample(summary.sentences, summary.arcs(), [&](uint64_t position, Arena& arena) {
    if (!owns_dev_sentence(position, ranks_)) return;
    const std::span<Token> gold = dev.read(position, arena).tokens;
    offer_tags(pipeline_.spec(), {}, summary.format, gold);
    measure(gold, false, TagSource::kInput, kAsTheyAre, arena);
    if (pipeline_.spec().tags()) measure(gold, true, TagSource::kTagger, kAsTheyAre, arena);
  });
}

Record Calibrator::on_held_out(const Examples& examples, const CorpusSummary& train, Fold held_out,
                               std::span<const StageTrainer* const> taggers) {
  // A rehearsal's few epochs leave its margins narrower than the model's will be. Chosen on dev
  // data.
  constexpr Score kWidened = 112;
  const uint64_t words = train.arcs() / held_out.count;
  return fit_to_sample(train.sentences, words, [&](uint64_t position, Arena& arena) {
    if (!examples.owns(position) || !held_out.has(position)) return;
    std::optional<Example> example = examples.read(position, {}, arena);
    if (!example) return;
    measure(example->tokens, false, TagSource::kInput, kWidened, arena);
    if (!pipeline_.spec().tags()) return;
    for (const StageTrainer* tagger : taggers) tagger->recall_prediction(*example, arena);
    measure(example->tokens, false, TagSource::kTagger, kWidened, arena);
  });
}

}  // namespace arcmix
