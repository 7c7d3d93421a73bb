#include "train/plan/planning.h"

#include "base/resources.h"
#include "support/files.h"

namespace arcmix {
namespace {

using testing::ElementsAre;

/// A corpus as planning sees it, with sentences of 20 words and one of 200.
struct Planned {
  explicit Planned(uint64_t words) {
    options.train = {"corpus"};
    train.sentences = words / 20;
    train.sentences_with_trees = train.sentences;
    train.words = words + 180;
    train.longest = 200;
    train.sentences_by_length[20] = train.sentences - 1;
    train.sentences_by_length[200] = 1;
    train.analyses = {{"NOUN", "NN", "", words, words}};
    train.labels = {{"dep", 1, 1}};
  }

  Workload work() const { return {options, train, nullptr, nullptr}; }

  RunDefinition define() const {
    RunDefinition run{{}, design_model(work(), {}, silent_reporter()), {}};
    run.plan = plan_within_budget(work(), run.spec);
    return run;
  }

  std::string refusal(uint64_t resident_bytes, bool resumed = false) const {
    const Machine machine{{options.memory.value_or(0), "--memory"}, {}, resident_bytes, 0};
    return error_of([&] { require_fit(work(), define(), machine, resumed); });
  }

  TrainOptions options;
  CorpusSummary train;
};

uint64_t number_after(const std::string& text, const std::string& start) {
  const size_t place = text.find(start);
  return place == std::string::npos ? 0 : std::stoull(text.substr(place + start.size()));
}

TEST(RunPlan, TrainsFoldsFirstAndTheParserLast) {
  Planned planned(200'000);
  planned.options.tagger = true;
  planned.options.lstm = 0;
  const RunPlan plan = planned.define().plan;
  std::vector<std::string> names(plan.runs.size());
  std::ranges::transform(plan.runs, names.begin(), &StageRun::name);
  EXPECT_THAT(names, ElementsAre("tagger fold 1", "tagger fold 2", "tagger fold 3", "tagger fold 4",
                                 "tagger", "labeller for calibration", "pruner for calibration",
                                 "parser for calibration", "labeller", "pruner", "parser"));
  for (uint64_t position = 0; position < planned.train.sentences; ++position) {
    const auto holds_out = [&](const StageRun& run) {
      return run.held_out && !run.is_for_calibration && run.held_out->has(position);
    };
    ASSERT_EQ(std::ranges::count_if(plan.runs, holds_out), 1);
  }
  EXPECT_EQ(table_sizes(plan, false).size(), 4U);
  RunPlan with_dev = plan;
  std::erase_if(with_dev.runs, [](const StageRun& run) { return run.is_for_calibration; });
  EXPECT_EQ(table_sizes(with_dev, false).size(), 2U);  // The tagger's and the pruner's.
  EXPECT_EQ(table_sizes(with_dev, true).size(), 4U);

  planned.options.tagger_only = true;
  EXPECT_EQ(planned.define().plan.runs.size(), 1U);
}

TEST(RunPlan, HasTheLstmInPlaceOfThePrunerWithFewerEpochsOnMoreWords) {
  Planned planned(50'000);
  planned.options.lstm = 64;
  const RunPlan plan = planned.define().plan;
  std::vector<std::string> names(plan.runs.size());
  std::ranges::transform(plan.runs, names.begin(), &StageRun::name);
  EXPECT_THAT(names, ElementsAre("lstm for calibration", "labeller for calibration",
                                 "parser for calibration", "lstm", "labeller", "parser"));
  Planned large(5'000'000);
  large.options.lstm = 64;
  EXPECT_EQ(std::pair(plan.runs[3].epochs, large.define().plan.runs[3].epochs), std::pair(79U, 7U));
}

TEST(RunPlan, GivesASmallCorpusMoreEpochsAndDropout) {
  const StageRun small = Planned(20'000).define().plan.runs.back();
  const StageRun large = Planned(700'000).define().plan.runs.back();
  EXPECT_EQ(std::pair(small.epochs, small.feature_dropout), std::pair(13U, 30U));
  EXPECT_EQ(std::pair(large.epochs, large.feature_dropout), std::pair(8U, 10U));
}

TEST(RunPlan, KeepsTheWideBeamAndAllEpochsWhereArcsCross) {
  Planned planned(20'000);
  const auto most_heads = [&] {
    return planned.define().spec.settings_of("pruner").get<uint64_t>("most heads");
  };
  EXPECT_EQ(most_heads(), 8U);
  planned.train.crossing_arcs = 1000;
  EXPECT_EQ(most_heads(), 14U);
  EXPECT_EQ(planned.define().plan.runs.back().epochs, 18U);
}

TEST(RunPlan, WidensTheBeamsOfAnEarlierModelForDataWhoseArcsCross) {
  Planned planned(20'000);
  StoredModel earlier{planned.define().spec, {{{"words", uint64_t{20'000}}}, {}}, {}};
  const auto continued = [&] {
    return design_model({planned.options, planned.train, nullptr, &earlier}, {}, silent_reporter())
        .stages;
  };
  EXPECT_EQ(continued(), earlier.spec.stages);
  planned.train.crossing_arcs = 1000;
  EXPECT_NE(continued(), earlier.spec.stages);
  EXPECT_EQ(continued(), planned.define().spec.stages);
}

TEST(RunPlan, StartsATaggerFromItsFoldsIfItHasAnyAndTheCorpusIsLarge) {
  Planned planned(200'000);
  planned.options.tagger = true;
  planned.options.lstm = 0;
  const StageRun with_folds = planned.define().plan.runs[4];
  planned.options.tagger_only = true;
  const StageRun alone = planned.define().plan.runs[0];
  EXPECT_TRUE(with_folds.starts_from_folds);
  EXPECT_FALSE(alone.starts_from_folds);
  EXPECT_EQ(alone.epochs, 2 * with_folds.epochs);

  Planned small(20'000);
  small.options.tagger = true;
  EXPECT_FALSE(small.define().plan.runs[4].starts_from_folds);
}

TEST(RunPlan, StaysInRangeFromAHundredWordsToABillion) {
  for (uint64_t words = 100; words <= 1'000'000'000; words *= 10) {
    for (const uint32_t shards : {1, 64, 512}) {
      Planned planned(words);
      planned.options.shards = shards;
      const RunPlan plan = planned.define().plan;
      const Schedule& schedule = plan.schedule;
      EXPECT_GE(schedule.steps() * schedule.shards, planned.train.sentences);
      EXPECT_LE(schedule.round_length(), std::max<uint64_t>(8, planned.train.sentences / 90));
      for (const StageRun& run : plan.runs) {
        uint64_t steps = 0;
        for (uint64_t epoch = 0; epoch < run.epochs; ++epoch) {
          steps += schedule.steps() * schedule.shards * run.averaging_weight(epoch);
        }
        // The sum of the largest weight over all steps is one that the owner's table can hold.
        OwnedWeight entry;
        entry.update(static_cast<int64_t>(steps) * kMaxWeight, 0);
        EXPECT_EQ(entry.correction(), steps * kMaxWeight) << words << " words, " << run.name();
        EXPECT_LE(run.saved_weights, plan.mixing.max_weights);
      }
    }
  }
}

TEST(RunPlan, GivesEachSentenceOfARoundAShardAndTheLstmALargerBatchOnMoreWords) {
  const auto shards_and_batch = [](uint64_t words) {
    Planned planned(words);
    planned.options.lstm = 64;
    const RunPlan plan = planned.define().plan;
    EXPECT_EQ(plan.schedule.round_steps, 1U) << words;
    return std::pair<int, int>(plan.schedule.shards, plan.runs[3].batch());
  };
  EXPECT_EQ(shards_and_batch(50'000), std::pair(64, 8));
  EXPECT_EQ(shards_and_batch(240'000), std::pair(128, 64));
  EXPECT_EQ(shards_and_batch(2'000'000), std::pair(256, 256));
  EXPECT_EQ(shards_and_batch(100'000'000), std::pair(1024, 1024));
}

TEST(RunPlan, GivesAWideLstmALowerRateUnlessItsBatchIsLarge) {
  const auto share_of_usual_rate = [](uint64_t words) {
    const auto rate = [&](uint32_t width) {
      Planned planned(words);
      planned.options.lstm = width;
      return planned.define().plan.runs[3].settings.get<double>(StageRun::kRate);
    };
    return rate(128) / rate(64);
  };
  EXPECT_EQ(share_of_usual_rate(50'000), 0.5);
  EXPECT_EQ(share_of_usual_rate(2'000'000), 1.0);
}

TEST(RunPlan, LeavesTheLstmTwiceTheStepsWithALargeSecondSource) {
  Planned planned(200'000);
  planned.options.lstm = 64;
  for (const uint64_t words : {1'000'000, 5'000'000, 20'000'000}) {
    const Planned also(words);
    const Workload work{planned.options, planned.train, nullptr, nullptr, &also.train};
    const RunPlan plan = plan_within_budget(work, design_model(work, {}, silent_reporter()));
    const StageRun& lstm = *plan.find("lstm");
    const uint64_t steps = lstm.epochs * plan.schedule_of(lstm).rounds();
    EXPECT_TRUE(7000 <= steps && steps < 14'500) << words << " words, " << steps << " steps";
  }
}

TEST(RunPlan, HasFewerShardsInLittleMemoryOrWithARoundThatIsGiven) {
  Planned planned(20'000'000);
  planned.options.memory = 512 * kMebibyte;
  EXPECT_EQ(planned.define().plan.schedule.shards, 128U);
  EXPECT_EQ(planned.refusal(30 * kMebibyte), "no error");
  planned.options.max_weights = 1 << 24;
  EXPECT_EQ(planned.define().plan.schedule.shards, 256U);
  planned.options.mix_every = kMixEveryEpoch;
  EXPECT_EQ(planned.define().plan.schedule.shards, 64U);
}

TEST(RunPlan, GivesEpochsToItsMainStageAndEachRunItsOwnName) {
  Planned planned(20'000);
  planned.options.tagger = planned.options.lemmas = true;
  planned.options.epochs = 99;
  for (const bool tagger_only : {false, true}) {
    planned.options.tagger_only = tagger_only;
    const RunPlan plan = planned.define().plan;
    for (const StageRun& run : plan.runs) {
      EXPECT_EQ(plan.find(run.name()), &run);
      EXPECT_EQ(plan.epochs_of(run, planned.options) == 99,
                run.name() == (tagger_only ? "tagger" : "parser"));
    }
    EXPECT_TRUE(plan.after(plan.main_run()).empty());
  }
}

TEST(DataSize, AddsAShareOfTheSecondSource) {
  Planned treebank(20'000);
  treebank.options.max_length = 100;
  Planned second(1'000'000);
  second.train.missing_heads = second.train.words;
  const Workload work{treebank.options, treebank.train, nullptr, nullptr, &second.train};
  const auto figures = [](const DataSize& size) {
    return std::tuple(size.sentences, size.words, size.also_words, size.usable_words);
  };
  EXPECT_EQ(figures({work, 0}), std::tuple(1000, 20'180, 0, 19'980));
  EXPECT_EQ(figures({work, 500'090}), std::tuple(26'000, 520'270, 500'090, 519'980));
  EXPECT_EQ(figures({work, kAllWords}), std::tuple(51'000, 1'020'360, 1'000'180, 1'019'960));
  EXPECT_EQ(DataSize(work, kAllWords).of_arcs_alone().words, 20'180U);
  EXPECT_EQ(DataSize(work, kAllWords).longest_usable, 20U);
}

TEST(Tuning, SetsTheParsersEpochsAndWeightsByPresetAndSize) {
  const Planned second(2'000'000);
  const auto parser = [&](Preset preset, uint64_t words, bool has_second = false) {
    Planned planned(words);
    planned.options.preset = preset;
    const Tuning tuning(
        {planned.options, planned.train, nullptr, nullptr, has_second ? &second.train : nullptr});
    const StageRun run = tuning.runs_of("parser", {}, 4'000'000).at(0);
    return std::pair(run.epochs, run.saved_weights);
  };
  EXPECT_THAT(parser(Preset::kFast, 200'000), testing::Pair(4, 400'000));
  EXPECT_THAT(parser(Preset::kStandard, 99'800), testing::Pair(12, 1'000'000));
  EXPECT_THAT(parser(Preset::kStandard, 99'820), testing::Pair(12, 500'000));
  EXPECT_THAT(parser(Preset::kStandard, 200'000), testing::Pair(8, 500'000));
  EXPECT_THAT(parser(Preset::kStandard, 200'000, true), testing::Pair(12, 666'666));
  EXPECT_THAT(parser(Preset::kAccurate, 200'000), testing::Pair(12, 800'000));
}

TEST(Tuning, HasARowForEveryStageAndPreset) {
  Planned planned(20'000);
  for (const Preset preset : {Preset::kFast, Preset::kStandard, Preset::kAccurate}) {
    planned.options.preset = preset;
    for (const NamedRecipe& recipe : stage_recipes()) {
      EXPECT_EQ(microseconds_per_word(recipe.stage, planned.work()) > 0,
                recipe.make_trainer != nullptr)
          << recipe.stage;
    }
  }
}

TEST(MemoryPlan, ShrinksWithRanksAndGrowsByAnArenaForEachThread) {
  const Planned planned(200'000);
  const RunDefinition run = planned.define();
  const auto with = [&](uint32_t ranks, unsigned threads) {
    return plan_memory(planned.work(), run.spec, run.plan, {ranks, threads, threads}, 0);
  };
  EXPECT_LT(with(8, 1).total(), with(1, 1).total() * 3 / 4);
  EXPECT_EQ(with(1, 4).weights, with(1, 1).weights);
  EXPECT_GE(with(1, 4).total(), with(1, 1).total() + 3 * Pipeline::scratch_bytes(200));
}

TEST(MemoryPlan, FitsTheCapToTheMemoryAndThenTheThreadsToTheRest) {
  Planned planned(5'000'000);
  const uint64_t unlimited = planned.define().plan.mixing.max_weights;
  planned.options.memory = 300 * kMebibyte;
  const RunDefinition run = planned.define();
  EXPECT_LT(run.plan.mixing.max_weights, unlimited / 2);
  planned.options.threads = 64;
  EXPECT_EQ(planned.define().plan.mixing.max_weights, run.plan.mixing.max_weights);
  const MemoryPlan memory =
      fit_threads(planned.work(), run, {{300 * kMebibyte, ""}, {1, 64, 64}, 10 * kMebibyte, 0});
  EXPECT_GT(memory.threads, 2U);
  EXPECT_LE(memory.needed(), 300 * kMebibyte);
}

TEST(MemoryPlan, AdviceWorksWhenFollowed) {
  for (const uint64_t resident : {10 * kMebibyte, 150 * kMebibyte}) {
    Planned planned(5'000'000);
    planned.options.memory = 20 * kMebibyte;
    planned.options.memory = number_after(planned.refusal(resident), "least --memory ") * kMebibyte;
    EXPECT_EQ(planned.refusal(resident), "no error");
  }

  Planned planned(5'000'000);
  planned.options.max_weights = 2'000'000;
  planned.options.mix_every = 4096;
  planned.options.memory = kMebibyte;
  planned.options.memory = (number_after(planned.refusal(0), "least --memory ") - 6) * kMebibyte;
  const std::string refusal = planned.refusal(0);
  const auto follow = [&](auto TrainingOptions::*member, const std::string& option) {
    Planned changed = planned;
    changed.options.*member = number_after(refusal, "give " + option);
    return changed.options.*member == 0U ? "not advised" : changed.refusal(0);
  };
  EXPECT_EQ(follow(&TrainOptions::max_weights, "--max-weights"), "no error");
  EXPECT_EQ(follow(&TrainOptions::max_length, "--max-length"), "no error");
  EXPECT_EQ(follow(&TrainOptions::mix_every, "--mix-every"), "no error");
  EXPECT_THAT(planned.refusal(0, true), testing::Not(testing::HasSubstr("give")));
}

}  // namespace

}  // namespace arcmix
