#include "train/plan/checkpoint.h"

#include "learn/recipe.h"
#include "model/model_file.h"

namespace arcmix {
namespace {

/// Live weights are stored in blocks of this many; a shorter block is the last.
constexpr size_t kBlockWeights = 16384;
constexpr uint64_t kMostRuns = 64;
constexpr uint64_t kMostSteps = (uint64_t{1} << 61) / kMaxWeight;

void write_numbers(ArchiveWriter& out, std::initializer_list<uint64_t> numbers) {
  for (const uint64_t number : numbers) out.number(number);
}

template <class... Numbers>
void read_numbers(ArchiveReader& in, Numbers&... numbers) {
  ((numbers = static_cast<Numbers>(in.number(std::numeric_limits<Numbers>::max()))), ...);
}

void write_plan(ArchiveWriter& out, const RunPlan& plan) {
  const Schedule& schedule = plan.schedule;
  write_numbers(out, {schedule.sentences, schedule.dealt_shards, schedule.shards, schedule.blocks,
                      schedule.block_steps, schedule.round_steps, schedule.round_shards});
  const MixingSettings& mixing = plan.mixing;
  write_numbers(out, {index_of(mixing.rule), mixing.max_weights, mixing.shard_quota,
                      mixing.pass_size, static_cast<uint64_t>(mixing.threshold)});
  write_numbers(out, {plan.calibrates, plan.runs.size()});
  for (const StageRun& run : plan.runs) {
    const Fold fold = run.held_out.value_or(Fold());
    out.text(run.stage);
    write_numbers(out, {run.epochs, fold.number, fold.count, fold.block, run.feeds_later_runs,
                        run.feature_dropout, run.word_dropout, run.most_averaging_weight,
                        run.saved_weights, run.earlier_share, run.is_for_calibration});
    write_record(out, run.settings);
  }
}

RunPlan read_plan(ArchiveReader& in) {
  RunPlan plan{};
  Schedule& schedule = plan.schedule;
  read_numbers(in, schedule.sentences, schedule.dealt_shards, schedule.shards, schedule.blocks,
               schedule.block_steps, schedule.round_steps, schedule.round_shards);
  MixingSettings& mixing = plan.mixing;
  mixing.rule = static_cast<Mixing>(in.number(kMixingNames.size() - 1));
  read_numbers(in, mixing.max_weights, mixing.shard_quota, mixing.pass_size, mixing.threshold);
  read_numbers(in, plan.calibrates);
  plan.runs.resize(in.number(kMostRuns));
  for (StageRun& run : plan.runs) {
    Fold fold{};
    run.stage = in.text();
    read_numbers(in, run.epochs, fold.number, fold.count, fold.block, run.feeds_later_runs,
                 run.feature_dropout, run.word_dropout, run.most_averaging_weight,
                 run.saved_weights, run.earlier_share, run.is_for_calibration);
    if (fold.count > 0) run.held_out = fold;
    run.settings = read_record(in);
  }
  return plan;
}

bool has_draws(const StageRun& run) { return run.draws || run.sample_words != kAllWords; }

void write_draws(ArchiveWriter& out, const RunPlan& plan) {
  for (const StageRun& run : plan.runs) {
    const Draws draws = run.draws.value_or(Draws());
    write_numbers(out, {run.sample_words, draws.train, draws.also, draws.ramp, draws.round_length,
                        static_cast<uint64_t>(draws.threshold)});
  }
}

void read_draws(ArchiveReader& in, RunPlan& plan) {
  constexpr uint64_t kMostSlots = uint64_t{1} << 40;
  for (StageRun& run : plan.runs) {
    Draws draws{};
    read_numbers(in, run.sample_words, draws.train, draws.also, draws.ramp, draws.round_length,
                 draws.threshold);
    if (draws.train == 0) continue;
    in.require(std::max(draws.train, draws.also) < kMostSlots && run.epochs > 0 &&
               draws.ramp <= std::min(draws.train, draws.also) && draws.round_length > 0 &&
               draws.threshold <= OwnedWeight::kPendingLimit);
    run.draws = draws;
  }
}

void write_learning(ArchiveWriter& out, const RunPlan& plan) {
  for (const StageRun& run : plan.runs)
    write_numbers(out, {run.cost_percent, run.starts_from_folds});
}

void read_learning(ArchiveReader& in, RunPlan& plan) {
  for (StageRun& run : plan.runs) {
    read_numbers(in, run.cost_percent, run.starts_from_folds);
    in.require(run.cost_percent <= 100);
  }
}

bool is_sound(const Schedule& schedule) {
  const auto within = [](uint64_t number, uint64_t most) { return 0 < number && number <= most; };
  return within(schedule.shards, schedule.dealt_shards) &&
         within(schedule.round_shards, schedule.shards) &&
         within(schedule.blocks, schedule.sentences) &&
         within(schedule.block_steps, schedule.sentences) &&
         within(schedule.round_steps, schedule.steps());
}

bool is_sound(const RunPlan& plan, const ModelSpec& spec) {
  const MixingSettings& mixing = plan.mixing;
  const auto is_sound_run = [&](const StageRun& run) {
    return plan.find(run.name()) == &run && spec.has(run.stage) &&
           run.saved_weights <= kMostWeights && run.feature_dropout < 100 &&
           (run.batch() > 0) == (recipe_of(run).network_bytes != nullptr) &&
           (run.held_out ? run.held_out->block > 0 : !run.is_for_calibration);
  };
  return is_sound(plan.schedule) && mixing.max_weights >= kFewestWeights &&
         std::max({mixing.max_weights, mixing.shard_quota, mixing.pass_size}) <= kMostWeights &&
         mixing.pass_size > 0 && mixing.threshold <= OwnedWeight::kPendingLimit &&
         !plan.runs.empty() && !plan.runs.back().held_out &&
         std::ranges::all_of(plan.runs, is_sound_run);
}

void write_progress(ArchiveWriter& out, const RunPlan& plan, const TrainingState& state) {
  out.number(state.best.size());
  for (const StageRun& run : std::span(plan.runs).first(state.best.size())) {
    const BestEpoch& best = state.best.at(run.name());
    best.weights.write(out);
    write_numbers(out, {best.epoch, best.dev_total});
    write_record(out, best.dev_scores);
  }
  const EpochCounts& counts = state.counts;
  write_numbers(out, {state.epoch, state.round, counts.words, counts.errors, counts.refused_changes,
                      counts.evicted});
}

TrainingState read_progress(ArchiveReader& in, const RunPlan& plan) {
  TrainingState state;
  for (const StageRun& run : std::span(plan.runs).first(in.number(plan.runs.size()))) {
    state.run = run.name();
    BestEpoch& best = state.best[state.run];
    best.weights = PackedWeights::read(in);
    read_numbers(in, best.epoch, best.dev_total);
    best.dev_scores = read_record(in);
  }
  EpochCounts& counts = state.counts;
  read_numbers(in, state.epoch, state.round, counts.words, counts.errors, counts.refused_changes,
               counts.evicted);
  return state;
}

uint64_t read_live_weights(ArchiveReader& in, const VisitLiveWeight& visit) {
  const uint64_t steps = in.number();
  std::vector<LiveWeight> block;
  do {
    in.block(block);
    std::ranges::for_each(block, std::cref(visit));
  } while (block.size() == kBlockWeights);
  return steps;
}

}  // namespace

void save_checkpoint(Output target, const RunDefinition& run, const TrainingState& state,
                     const LiveState& live_state) {
  const auto& [steps, for_each_weight, network, write_predictions] = live_state;
  SectionWriter sections(target.file(), FileKind::kCheckpoint);
  write_record(sections.begin("identity"), run.identity);
  write_spec(sections, run.spec);
  write_plan(sections.begin("plan"), run.plan);
  if (std::ranges::any_of(run.plan.runs, has_draws)) write_draws(sections.begin("draws"), run.plan);
  write_learning(sections.begin("learning"), run.plan);
  write_progress(sections.begin("progress"), run.plan, state);
  write_record(sections.begin("live calibration"), state.calibration);
  write_predictions(sections.begin("predictions"));

  ArchiveWriter& out = sections.begin("live weights");
  out.number(steps);
  std::vector<LiveWeight> block;
  const auto write_block = [&] {
    out.block<LiveWeight>(block);
    block.clear();
  };
  for_each_weight([&](const LiveWeight& live) {
    block.push_back(live);
    if (block.size() == kBlockWeights) write_block();
  });
  write_block();
  if (!network.empty()) sections.begin("live network").block(std::as_bytes(network));
  if (state.is_finished) sections.begin("finished").number(1);
  sections.finish();
  target.commit();
}

CheckpointReader::CheckpointReader(File file)
    : file_(std::move(file)), archive_(file_, FileKind::kCheckpoint) {
  if (archive_.version() == 1) return;
  sections_ = std::make_unique<SectionReader>(archive_);
  identity_ = read_record(sections_->open("identity"));
}

CheckpointReader::~CheckpointReader() = default;

bool CheckpointReader::is_finished() const { return sections_ && sections_->has("finished"); }

uint32_t CheckpointReader::shards() const {
  constexpr uint32_t kDefaultOfVersion1 = 64;
  return sections_ ? identity_.number("shards", 1, 65536) : kDefaultOfVersion1;
}

RunDefinition CheckpointReader::read_definition(const CorpusSummary& train) {
  RunDefinition run = sections_ ? RunDefinition{identity_, read_spec(*sections_),
                                                read_plan(sections_->open("plan"))}
                                : version_1::read_run_definition(archive_, train);
  if (sections_ && sections_->has("draws")) read_draws(sections_->open("draws"), run.plan);
  if (sections_ && sections_->has("learning")) read_learning(sections_->open("learning"), run.plan);
  if (sections_)
    sections_->finish({"progress", "live calibration", "predictions", "live weights",
                       "live network", "finished"});
  archive_.require(is_sound(run.plan, run.spec));
  run.plan.main_stage = run.plan.runs.back().stage;
  return run;
}

uint64_t CheckpointReader::read_state(const RunPlan& plan, TrainingState& state,
                                      const VisitLiveWeight& visit) {
  state = sections_ ? read_progress(sections_->open("progress"), plan)
                    : version_1::read_progress(archive_, plan);
  archive_.require(!state.best.empty() &&
                   state.round <= plan.schedule_of(*plan.find(state.run)).rounds());
  if (sections_ && sections_->has("live calibration"))
    state.calibration = read_record(sections_->open("live calibration"));
  uint64_t count = 0;
  int64_t previous = -1;
  const auto check_and_visit = [&](const LiveWeight& live) {
    archive_.require(++count <= plan.mixing.max_weights && live.key > previous);
    previous = live.key;
    visit(live);
  };
  const uint64_t steps = sections_
                             ? read_live_weights(sections_->open("live weights"), check_and_visit)
                             : version_1::read_live_weights(archive_, check_and_visit);
  archive_.require(steps <= kMostSteps);
  return steps;
}

void CheckpointReader::read_network(std::span<float> state) {
  archive_.require(sections_ != nullptr);
  sections_->open("live network").block_into(std::as_writable_bytes(state));
}

ArchiveReader* CheckpointReader::open_predictions() {
  return sections_ && sections_->has("predictions") ? &sections_->open("predictions") : nullptr;
}

}  // namespace arcmix
