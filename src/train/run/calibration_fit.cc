#include "train/run/calibration_fit.h"

#include <atomic>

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

size_t MarginCounts::place_of(TagSource tags, Claim claim, int tree_level, int label_level) {
  const size_t curve = index_of(tags) * kClaims + index_of(claim);
  return 2 * ((curve * kMarginLevels + tree_level) * kMarginLevels + label_level);
}

void MarginCounts::add(std::span<const Token> gold, std::span<const Token> parsed,
                       std::span<const ArcMargins> margins, TagSource tags) {
  for (size_t i = 0; i < gold.size(); ++i) {
    const auto count = [&](Claim claim, bool right) {
      const int tree_level = claim == Claim::kLabelOfRightHead ? 0 : level_of(margins[i].tree);
      const size_t place = place_of(tags, claim, tree_level, level_of(margins[i].label));
      std::atomic_ref(counts_[place + (right ? 1 : 0)]).fetch_add(1, std::memory_order_relaxed);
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
      const size_t place = place_of(tags, claim, tree, label);
      const auto right = static_cast<int64_t>(counts_[place + 1]);
      const auto words = static_cast<int64_t>(counts_[place]) + right;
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

}  // namespace arcmix
