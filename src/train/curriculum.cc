#include "train/curriculum.h"

#include "train/history.h"

namespace arcmix {

uint32_t fold_of(uint64_t position, uint64_t sentences) {
  const uint64_t run = std::clamp<uint64_t>(sentences / (uint64_t{8} * kFolds), 1, 100);
  return static_cast<uint32_t>(position / run % kFolds);
}

std::vector<Course> plan_courses(const Description& model, const TrainOptions& options,
                                 uint64_t words) {
  // A small corpus gets up to three times the epochs and the hiding that 200,000 words get.
  const auto tenths = static_cast<uint32_t>(std::clamp<uint64_t>(2'000'000 / words, 10, 30));
  const auto scaled = [&](uint32_t base) { return base * tenths / 10; };
  const bool fast = options.preset == Preset::kFast;
  // Hiding pays only over many epochs.
  const uint32_t hidden = scaled(10) - (fast ? 10 : 0);

  std::vector<Course> courses;
  if (model.has(Stage::kTagger)) {
    const Course tagger{Stage::kTagger, scaled(8), std::nullopt, hidden, 10};
    for (uint32_t fold = 0; fold < kFolds && model.has(Stage::kParser); ++fold) {
      courses.push_back({Stage::kTagger, scaled(4), fold, hidden, 10});
    }
    courses.push_back(tagger);
  }
  if (model.has(Stage::kLabeller)) {
    courses.push_back({Stage::kLabeller, scaled(fast ? 2 : 3), std::nullopt, hidden, hidden / 2});
  }
  if (model.has(Stage::kParser)) {
    courses.push_back({Stage::kPruner, fast ? 1U : 2U, std::nullopt, 0, 0});
    courses.push_back(
        {Stage::kParser, fast ? scaled(4) : std::max(scaled(6), 8U), std::nullopt, hidden, hidden});
  }
  courses.back().epochs = options.epochs.value_or(courses.back().epochs);
  return courses;
}

uint32_t emphasis_of(uint64_t epoch, Stage stage, Learner learner, uint64_t sentences) {
  // The perceptrons are left as the textbooks have them, and the pruner keeps more gold heads so.
  if (learner != Learner::kPassiveAggressive || stage == Stage::kPruner) return 1;
  // The limit keeps a large corpus's sums in range.
  const uint64_t most = std::clamp<uint64_t>((1 << 25) / sentences, 1, 256);
  return static_cast<uint32_t>(std::min((epoch + 1) * (epoch + 1), most));
}

Weight mixing_threshold(Learner learner, uint64_t words) {
  if (learner != Learner::kPassiveAggressive) return 1;
  return static_cast<Weight>(std::clamp<uint64_t>(words / 4096, 1, History::kPendingLimit));
}

TemplateSet default_templates(Preset preset, uint64_t words) {
  const bool third_order = preset == Preset::kStandard && words < 100'000;
  return preset_templates(third_order ? Preset::kAccurate : preset);
}

Beam choose_beam(Preset preset) {
  constexpr std::array<Beam, kPresetNames.size()> kBeams{
      {{10, 6 * kOne}, {10, 8 * kOne}, {14, 10 * kOne}}};
  return kBeams[index_of(preset)];
}

uint64_t saved_weights(Stage stage, uint64_t max_weights, const TrainOptions& options) {
  // By stage, one in so many. Fewer weights are faster to look up.
  using Shares = std::array<uint64_t, kStages.size()>;
  const Shares shares =
      options.preset == Preset::kFast ? Shares{6, 32, 48, 10} : Shares{6, 16, 32, 4};
  if (options.full_model) return max_weights;
  // A small model has less to spare, and little to gain by it.
  const uint64_t small = std::min<uint64_t>(2 * max_weights, 3'000'000);
  return std::max(std::max(max_weights, small) / shares[index_of(stage)],
                  std::min<uint64_t>(max_weights, 30'000));
}

}  // namespace arcmix
