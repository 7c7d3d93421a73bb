#include "train/curriculum.h"

#include "base/tune.h"

namespace arcmix {

uint32_t fold_of(uint64_t position, uint64_t sentences) {
  const uint64_t run = std::clamp<uint64_t>(sentences / (uint64_t{8} * kFolds), 1, 100);
  return static_cast<uint32_t>(position / run % kFolds);
}

std::vector<Course> plan_courses(const Description& model, const TrainOptions& options) {
  const bool fast = options.preset == Preset::kFast;
  std::vector<Course> courses;
  if (model.has(Stage::kTagger)) {
    Course tagger{Stage::kTagger, (uint32_t)TUNE(TEPOCHS, 8), std::nullopt, TUNE(TC, kOne),
                  (uint32_t)TUNE(TDROP, 10)};
    for (uint32_t fold = 0; fold < kFolds && model.has(Stage::kParser); ++fold) {
      courses.push_back(tagger);
      courses.back().fold = fold;
    }
    courses.push_back(tagger);
  }
  if (model.has(Stage::kLabeller)) {
    courses.push_back({Stage::kLabeller, (uint32_t)TUNE(LEPOCHS, fast ? 3 : 6), std::nullopt,
                       TUNE(LC, kOne), (uint32_t)TUNE(LDROP, 10)});
  }
  if (model.has(Stage::kParser)) {
    courses.push_back({Stage::kPruner, (uint32_t)TUNE(PEPOCHS, 2), std::nullopt, 0, 0});
    courses.push_back(
        {Stage::kParser, fast ? 6U : 10U, std::nullopt, TUNE(C, kOne), (uint32_t)TUNE(DROP, 10)});
  }
  courses.back().epochs = options.epochs.value_or(courses.back().epochs);
  return courses;
}

Beam choose_beam(Preset preset, bool crossing) {
  (void)crossing;
  return {(uint32_t)TUNE(HEADS, preset == Preset::kFast ? 6 : 10),
          TUNE(MARGIN, preset == Preset::kFast ? 70 : 90) * kOne / 10};
}

uint64_t saved_weights(Stage stage, uint64_t max_weights, const TrainOptions& options) {
  const std::array<int, kStages.size()> kShares{TUNE(TSHARE, 6), TUNE(LSHARE, 16),
                                                TUNE(PRSHARE, 24), TUNE(SHARE, 4)};
  if (options.full_model) return max_weights;
  // A model that is small anyway loses nothing.
  return std::max(max_weights / kShares[index_of(stage)], std::min<uint64_t>(max_weights, 50'000));
}

}  // namespace arcmix
