#include "support/files.h"
#include "train/ranks_for_tests.h"
#include "train/run/train.h"

namespace arcmix {
namespace {

/// Counts the reports of work that follows from finished runs.
struct HeardPasses : Reporter {
  void progress(const Progress& now) override {
    predictions += now.step.find("applied to") != std::string::npos ? 1 : 0;
    calibrations += now.step.starts_with("calibrated on") ? 1 : 0;
  }

  size_t predictions = 0;
  size_t calibrations = 0;
};

TEST(Resuming, NeitherPredictsNorCalibratesAgain) {
  const Folder folder;
  // Under a launcher, a process trains alone only into files that have its number.
  const auto own = [&](std::string_view name) {
    return folder.path(fmt::format("{}.{}", name, test_ranks().rank()));
  };
  TrainOptions options;
  options.train = {source_path("tests/data/formats/v1.corpus.conllu")};
  options.tagger = true;
  options.lstm = 0;
  options.preset = Preset::kFast;
  options.max_weights = 3000;
  options.threads = 1;
  const auto train_for = [&](uint32_t epochs, std::string_view name) {
    options.epochs = epochs;
    options.model = own(name);
    LoneProcess alone;
    HeardPasses heard;
    EXPECT_TRUE(train(options, alone, heard, StopToken()));
    return std::pair(heard.predictions > 0, heard.calibrations > 0);
  };
  options.shards = 4;
  train_for(2, "whole");
  options.checkpoint = own("checkpoint");
  options.resume = true;
  EXPECT_EQ(train_for(1, "resumed"), std::pair(true, true));
  options.shards.reset();  // The checkpoint's stand.
  EXPECT_EQ(train_for(2, "resumed"), std::pair(false, false));
  EXPECT_TRUE(contents_of(own("resumed")) == contents_of(own("whole")));
}

}  // namespace
}  // namespace arcmix
