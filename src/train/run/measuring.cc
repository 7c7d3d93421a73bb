#include "train/run/train.h"

#include <atomic>
#include <cmath>

#include "base/hash.h"
#include "doc/doc.h"
#include "learn/walk.h"
#include "model/column_check.h"
#include "train/data/inputs.h"

namespace arcmix {
namespace {

struct MarginCell {
  Logistic::Vector inputs;
  int64_t words;
  int64_t right;
};

/// A step of Newton's method in one term, short enough not to overshoot far.
Weight newton_step(const Logistic& curve, size_t term, Weight prior,
                   std::span<const MarginCell> cells) {
  constexpr int64_t kPriorPrecision = 5;
  constexpr int64_t kUnit = Logistic::kInputUnit;
  int64_t slope = kPriorPrecision * kUnit * kUnit * (prior - curve.terms[term]);
  int64_t curvature = kPriorPrecision * kUnit * kUnit * kOne;
  for (const auto& [inputs, words, right] : cells) {
    const int64_t probability = curve.probability(inputs);
    slope += inputs[term] * kUnit * (right * kOne - words * probability);
    // The logarithms are to base 2, and ln 2 is about 2/3.
    curvature +=
        words * inputs[term] * inputs[term] * probability * (kOne - probability) * 2 / (3 * kOne);
  }
  return static_cast<Weight>(std::clamp<int64_t>(slope * kOne / curvature, -kOne / 4, kOne / 4));
}

}  // namespace

DevResult score_on_dev(const EncodedCorpus& dev, const ModelSpec& model, const StageTrainer& stage,
                       Communicator& ranks, DocPool& docs, Reporter& reporter) {
  const Format format = dev.summary().format;
  const auto score = [&](uint64_t position, StageCounts& counts, Doc& doc) {
    if (!owns_dev_sentence(position, ranks)) return;
    const auto [gold, spacing] = dev.read(position, doc.arena());
    offer_tags(model, format, gold);
    doc.add(gold);
    stage.score_dev({gold, doc, spacing, usual_convention(format)}, counts, doc.arena());
  };
  return stage.dev_result(
      count_over_sentences(dev.summary().sentences, "scored", reporter, docs, ranks, score));
}

Record record_of(const DevResult& result) {
  Record record;
  for (const DevScore& score : result.scores) {
    record.set(score.name, std::nearbyint(score.value * 100) / 100);
  }
  return record;
}

std::vector<PaceWatch::SlowRank> PaceWatch::judge(std::span<const Work> in_epoch,
                                                  const Communicator& ranks, Reporter& reporter) {
  constexpr double kSecondsToJudgeBy = 2;
  unjudged_.resize(in_epoch.size());
  std::ranges::transform(unjudged_, in_epoch, unjudged_.begin(), [](Work before, Work more) {
    return Work{before.seconds + more.seconds, before.words + more.words};
  });
  if (std::ranges::max(unjudged_, {}, &Work::seconds).seconds < kSecondsToJudgeBy) return {};
  const std::vector<Work> all = std::exchange(unjudged_, {});
  std::vector<SlowRank> slow;
  for (uint32_t rank = 0; ranks.is_first() && rank < ranks.size(); ++rank) {
    const std::optional<double> factor = slowness_of(rank, all);
    if (!factor) continue;
    slow.push_back({rank, ranks.host_of(rank), *factor});
    if (!named_.insert(rank).second) continue;
    reporter.warn(fmt::format(
        "{} is {:.1f} times as slow as the other ranks, which wait for it in each round",
        ranks.name_of(rank), *factor));
  }
  return slow;
}

std::optional<double> PaceWatch::slowness_of(uint32_t rank, std::span<const Work> all) {
  const auto times_the_median = [&](auto measure) {
    std::vector<double> others;
    for (const Work& work : all) {
      if (&work != &all[rank] && work.words > 0) others.push_back(measure(work));
    }
    std::ranges::sort(others);
    return others.empty() ? 1 : measure(all[rank]) / others[(others.size() - 1) / 2];
  };
  if (all[rank].words == 0) return std::nullopt;
  const double in_all = times_the_median([](const Work& work) { return work.seconds; });
  const double for_a_word = times_the_median(
      [](const Work& work) { return work.seconds / static_cast<double>(work.words); });
  return std::min(in_all, for_a_word) > 2 ? std::optional(for_a_word) : std::nullopt;
}

size_t MarginCounts::cell_of(TagSource tags, Claim claim, int tree_level, int label_level) {
  const size_t curve = index_of(tags) * kClaims + index_of(claim);
  return 2 * ((curve * kMarginLevels + tree_level) * kMarginLevels + label_level);
}

void MarginCounts::add(std::span<const Token> gold, std::span<const Token> parsed,
                       std::span<const ArcMargins> margins, TagSource tags) {
  for (size_t i = 0; i < gold.size(); ++i) {
    const auto count = [&](Claim claim, bool right) {
      const int tree_level = claim == Claim::kLabelOfRightHead ? 0 : level_of(margins[i].tree);
      const size_t cell = cell_of(tags, claim, tree_level, level_of(margins[i].label));
      std::atomic_ref(counts_[cell + (right ? 1 : 0)]).fetch_add(1, std::memory_order_relaxed);
    };
    const bool has_head = gold[i].head != kNoHead;
    const bool has_label = !gold[i].label->empty();
    const bool head = gold[i].head == parsed[i].head;
    const bool label = gold[i].label == parsed[i].label;
    if (has_head) count(Claim::kHead, head);
    if (has_label) count(Claim::kLabel, label);
    if (has_head && has_label) count(Claim::kBoth, head && label);
    if (has_head && has_label && head) count(Claim::kLabelOfRightHead, label);
  }
}

Calibration MarginCounts::fit(Calibration prior) const {
  for (const TagSource tags : {TagSource::kInput, TagSource::kTagger}) {
    for (const Claim claim :
         {Claim::kHead, Claim::kLabel, Claim::kBoth, Claim::kLabelOfRightHead}) {
      refine(tags, claim, prior.of(tags, claim));
    }
  }
  return prior;
}

void MarginCounts::refine(TagSource tags, Claim claim, Logistic& curve) const {
  constexpr int kSweeps = 100;
  std::vector<MarginCell> cells;
  for (int tree = 0; tree < kMarginLevels; ++tree) {
    for (int label = 0; label < kMarginLevels; ++label) {
      const size_t cell = cell_of(tags, claim, tree, label);
      const auto right = static_cast<int64_t>(counts_[cell + 1]);
      const auto words = static_cast<int64_t>(counts_[cell]) + right;
      if (words > 0) cells.push_back({Logistic::inputs_for(tree, label), words, right});
    }
  }
  const Logistic prior = curve;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (size_t term = 0; term < curve.terms.size(); ++term) {
      curve.terms[term] =
          std::clamp(curve.terms[term] + newton_step(curve, term, prior.terms[term], cells),
                     term == 0 ? -Logistic::kLargestTerm : 0, Logistic::kLargestTerm);
    }
  }
}

template <class Visit>
Record Calibrator::fit_to_sample(uint64_t sentences, uint64_t words, Visit visit) {
  constexpr uint64_t kEnoughWords = 30'000;
  counts_ = {};
  walk_sentences(sentences, "calibrated on", reporter_, docs_.pool(),
                 [&](uint64_t position, Worker& worker) {
                   if (hash_number(position, 0) % (words + 1) > kEnoughWords) return;
                   Doc doc = docs_.doc_for(worker);
                   visit(position, doc);
                 });
  counts_.sum_over(ranks_);
  const bool inherits = earlier_ != nullptr && earlier_->spec.is_calibrated();
  return counts_.fit(inherits ? Calibration(earlier_->spec.calibration) : Calibration()).record();
}

void Calibrator::measure(std::span<const Token> gold, bool retag, TagSource tags,
                         Score margin_percent, const Doc& of_gold) {
  // Margins take a second chart, for which the longest sentences leave no room in the arena.
  constexpr size_t kLongest = 100;
  if (gold.size() > kLongest || !has_any_arc(gold)) return;
  const Arena::Scope scope(of_gold.arena());
  Doc doc(of_gold.vocabulary(), of_gold.arena());
  const std::span<const Token> tokens = doc.add(gold);
  const Batch batch = pipeline_.run_stages(
      {.retag = retag, .confidence = true, .has_own_tags = tags == TagSource::kTagger}, doc);
  for (ArcMargins& word : batch.margins[0]) {
    word = {word.tree * margin_percent / 100, word.label * margin_percent / 100};
  }
  counts_.add(gold, tokens, batch.margins[0],
              doc.sentences()[0].changed.tags ? TagSource::kTagger : tags);
}

Record Calibrator::on_dev(const EncodedCorpus& dev) {
  constexpr Score kAsTheyAre = 100;
  const CorpusSummary& summary = dev.summary();
  return fit_to_sample(summary.sentences, summary.arcs(), [&](uint64_t position, Doc& doc) {
    if (!owns_dev_sentence(position, ranks_)) return;
    const std::span<Row> rows = dev.read(position, doc.arena()).tokens;
    offer_tags(pipeline_.spec(), summary.format, rows);
    const std::span<const Token> gold = doc.add(rows);
    measure(gold, false, TagSource::kInput, kAsTheyAre, doc);
    if (pipeline_.spec().tags()) measure(gold, true, TagSource::kTagger, kAsTheyAre, doc);
  });
}

Record Calibrator::on_held_out(const Examples& examples, const CorpusSummary& train, Fold held_out,
                               std::span<const StageTrainer* const> taggers) {
  // A run for calibration's few epochs leave its margins narrower than the model's will be. Chosen
  // on dev data.
  constexpr Score kWidened = 112;
  const uint64_t words = train.arcs() / held_out.count;
  return fit_to_sample(train.sentences, words, [&](uint64_t position, Doc& doc) {
    if (!examples.owns(position) || !held_out.has(position)) return;
    std::optional<Example> example = examples.read(position, {}, doc);
    if (!example) return;
    measure(example->tokens, false, TagSource::kInput, kWidened, doc);
    if (!pipeline_.spec().tags()) return;
    for (const StageTrainer* tagger : taggers) tagger->recall_prediction(*example, doc.arena());
    measure(example->tokens, false, TagSource::kTagger, kWidened, doc);
  });
}

}  // namespace arcmix
