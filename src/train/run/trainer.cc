#include "train/run/train.h"

#include <utility>

#include "base/hash.h"
#include "base/resources.h"
#include "learn/walk.h"
#include "model/model_file.h"
#include "train/plan/checkpoint.h"

namespace arcmix {

Trainer::Trainer(const TrainOptions& options, TrainingInputs& inputs, const Examples& examples,
                 const RunDefinition& definition, const Resources& resources, Communicator& ranks,
                 RunReporter& reporter)
    : options_(options),
      inputs_(inputs),
      examples_(examples),
      definition_(definition),
      plan_(definition.plan),
      ranks_(ranks),
      reporter_(reporter),
      pool_(resources.memory.threads, resources.memory.arena),
      pipeline_(definition.spec),
      docs_(pool_, pipeline_.inventory(), pipeline_),
      weights_(ranks, pool_, plan_.mixing),
      bins_(resources.bins) {
  if (pool_.size() < resources.memory.threads) {
    reporter.warn(fmt::format("only {} of {} threads could be started", pool_.size(),
                              resources.memory.threads));
  }
  for (const NamedRecipe& recipe : stage_recipes()) {
    if (!definition.spec.has(recipe.stage) || recipe.make_trainer == nullptr) continue;
    stages_.emplace(recipe.stage, recipe.make_trainer(pipeline_));
  }
  for (const auto& [stage, size] : table_sizes(plan_, inputs.dev != nullptr)) {
    pipeline_.stage(stage).reserve(size);
  }
  if (inputs.checkpoint) resume();
  lay_out_rounds();
  if (inputs.checkpoint && network_) {
    inputs.checkpoint->read_network(network_->state());
    network_->round_to_bytes();
  }
  if (ranks.is_first() && !options.log.empty()) log_ = EpochLog(options);
}

void Trainer::resume() {
  CheckpointReader& checkpoint = *inputs_.checkpoint;
  weights_.add_steps(checkpoint.read_state(
      plan_, state_, [&](const LiveWeight& live) { weights_.restore(live); }));
  current_ = plan_.find(state_.run);
  const uint64_t begun = state_.epoch + (state_.round > 0 ? 1 : 0);
  if (begun > epochs()) {
    fail("{}: cannot resume with ⟦--epochs⟧ {}, as the checkpoint has reached epoch {}",
         checkpoint.name(), epochs(), begun);
  }
  if (ArchiveReader* stored = checkpoint.open_predictions())
    predictions_.read(*stored, plan_.before(current()));
  reporter_.note(fmt::format("resuming from {}: {}, after {} epochs and {} rounds",
                             checkpoint.name(), current().name(), state_.epoch, state_.round));
}

bool Trainer::run(const StopToken& stop) {
  for (const StageRun& finished : plan_.before(current())) install(finished);
  if (!inputs_.checkpoint) start_run();
  inputs_.checkpoint.reset();
  for (;;) {
    while (state_.epoch < epochs()) {
      if (!run_epoch(stop)) return false;
    }
    if (!is_scored()) best_of(current()) = snapshot();
    if (plan_.is_main(current())) break;
    install(current());
    current_ = &plan_.after(current()).front();
    ranks_.fail_as_one([&] { lay_out_rounds(); });
    start_run();
  }
  write_model(best_of(current()), options_.model);
  if (!is_scored()) best_of(current()) = {};  // Resuming makes it again.
  state_.is_finished = true;
  if (!options_.checkpoint.empty()) write_checkpoint();
  return true;
}

std::vector<const StageTrainer*> Trainer::stages_before(const StageRun& run) const {
  std::vector<const StageTrainer*> stages;
  for (const StageRun& earlier : plan_.before(run)) {
    const StageTrainer* stage = stages_.at(earlier.stage).get();
    if (earlier.is_for_calibration && !run.is_for_calibration) continue;
    if (earlier.feeds_later_runs && earlier.stage != run.stage &&
        std::ranges::count(stages, stage) == 0) {
      stages.push_back(stage);
    }
  }
  return stages;
}

uint64_t Trainer::epoch_key() const {
  const std::span<const StageRun> before = plan_.before(current());
  const uint64_t number = current().is_for_calibration
                              ? plan_.runs.size() + before.size()
                              : std::ranges::count(before, false, &StageRun::is_for_calibration);
  return number << 32 | state_.epoch;
}

double Trainer::time_left() const {
  const StageRun& run = current();
  const double of_epoch = estimate_.of_epoch(run);
  return static_cast<double>(epochs() - state_.epoch) * (of_epoch + estimate_.of_dev_scores(run)) -
         of_epoch * static_cast<double>(state_.round) / static_cast<double>(schedule_.rounds()) +
         estimate_.of_predictions(run) + estimate_.of_runs(plan_.after(run));
}

void Trainer::lay_out_rounds() {
  const StageRun& run = current();
  const NetworkTrainer* trainer = stages_.at(run.stage)->network();
  if (rounds_ && !run.draws && !draw_order_ && trainer == nullptr && !network_) return;
  rounds_.reset();  // First, as the memory plan has room for one.
  network_.reset();
  if (trainer != nullptr)
    network_ = std::make_unique<DenseWeights>(ranks_, pool_, trainer->shape());
  draw_order_.reset();
  schedule_ = plan_.schedule_of(run);
  if (run.draws)
    draw_order_.emplace(*run.draws, run.epochs, examples_.sources(), schedule_.dealt_shards);
  const auto length_of = [this](uint64_t slot) -> uint32_t {
    const std::optional<uint64_t> position = drawn_at(slot);
    return position ? examples_.length_of(*position) : 0;
  };
  rounds_ = std::make_unique<Rounds>(ranks_, pool_, schedule_, plan_.mixing_of(run), bins_,
                                     options_.seed, length_of);
}

std::optional<uint64_t> Trainer::sentence_at(uint64_t slot) const {
  const StageRun& run = current();
  const std::optional<uint64_t> position = drawn_at(slot);
  if (!position || (run.held_out && run.held_out->has(*position))) return std::nullopt;
  return examples_.is_in_sample(*position, run.sample_words) ? position : std::nullopt;
}

void Trainer::start_run() {
  state_.run = current().name();
  best_of(current()) = {};
  state_.epoch = 0;
  fewest_errors_ = 100;
  weights_.clear();
  const StoredModel* earlier = inputs_.earlier_model.get();
  if (network_) {
    stages_.at(current().stage)->network()->initialise(*network_, earlier, options_.seed);
    return network_->round_to_bytes();
  }
  std::vector<const PackedWeights*> starts;
  if (earlier != nullptr) {
    starts.push_back(&earlier->weights.at(current().stage));
  } else if (current().starts_from_folds) {
    for (const StageRun& fold : plan_.before(current())) {
      if (fold.stage == current().stage) starts.push_back(&best_of(fold).weights);
    }
  }
  if (starts.empty()) return;
  const uint64_t dropped = weights_.start_from(
      starts, row_size(earlier ? earlier->spec : definition_.spec), row_size(definition_.spec));
  uint64_t own_steps = 0;
  for (uint64_t epoch = 0; epoch < current().epochs; ++epoch) {
    own_steps += schedule_.sentences * current().averaging_weight(epoch);
  }
  weights_.add_steps(own_steps * current().earlier_share / 100);
  if (dropped == 0 || earlier == nullptr || current().held_out) return;
  reporter_.warn(fmt::format("⟦--max-weights⟧ {} has no room for {} of the {}'s weights in {}",
                             plan_.mixing.max_weights, dropped, current().stage,
                             options_.init_model));
}

uint32_t Trainer::draw_for(uint64_t slot) const {
  constexpr uint64_t kDropoutStream = 2;  // Those before it shuffle.
  return Random({options_.seed, epoch_key(), slot, kDropoutStream}).next();
}

Rounds::Outcome Trainer::run_sparse_round(const std::function<Rounds::Requests()>& own_requests,
                                          RoundCosts& costs) {
  const StageRun& run = current();
  const StageTrainer& stage = *stages_.at(run.stage);
  const std::vector<const StageTrainer*> earlier = stages_before(run);
  const Rounds::Learn learn = [&](uint64_t slot, const ShardView& weights, Worker& worker) {
    reporter_.poll();
    const std::optional<uint64_t> position = sentence_at(slot);
    if (!position) return Update();
    Doc doc = docs_.doc_for(worker);
    const std::optional<Example> example = examples_.read(*position, earlier, doc);
    if (!example) return Update();
    return stage.learn(*example, {run, options_.learner, state_.epoch, draw_for(slot), weights},
                       worker.arena);
  };
  // The rows worth copying are mostly known after a few rounds.
  const uint64_t rounds = schedule_.rounds();
  const bool is_early = state_.round == rounds / 16 || state_.round == rounds / 4;
  if (costs.rounds == 0 || (state_.epoch == 0 && is_early)) {
    weights_.table().speed_up_rows(find_stage_kind(run.stage)->classes(definition_.spec), pool_);
  }
  return rounds_->run(state_.round, run.averaging_weight(state_.epoch), learn, own_requests,
                      weights_, costs);
}

Rounds::Outcome Trainer::run_network_round(const std::function<Rounds::Requests()>& own_requests,
                                           RoundCosts& costs) {
  const NetworkTrainer& stage = *stages_.at(current().stage)->network();
  const Rounds::AddGradient add_gradient = [&](std::span<const uint64_t> slots, Worker& worker) {
    reporter_.poll();
    Doc doc = docs_.doc_for(worker);
    std::vector<Example> examples;
    std::vector<uint32_t> draws;
    for (const uint64_t slot : slots) {
      const std::optional<uint64_t> position = sentence_at(slot);
      const auto example = position ? examples_.read(*position, {}, doc) : std::nullopt;
      if (!example) continue;
      examples.push_back(*example);
      draws.push_back(draw_for(slot));
    }
    if (examples.empty()) return EpochCounts();
    return stage.add_gradient(examples, draws, current(), network_->network(),
                              network_->gradient_of(worker), worker.arena);
  };
  const uint64_t rounds = schedule_.rounds();
  const DescentStep step =
      stage.step_at(current(), state_.epoch * rounds + state_.round, epochs() * rounds);
  return rounds_->run(state_.round, step, add_gradient, own_requests, *network_, costs);
}

bool Trainer::run_epoch(const StopToken& stop) {
  const Stopwatch watch;
  const StageRun& run = current();
  const bool can_save = !options_.checkpoint.empty();
  const std::function<Rounds::Requests()> own_requests = [&] {
    return Rounds::Requests{stop, since_checkpoint_.seconds() >= options_.checkpoint_every.value_or(
                                                                     kDefaultCheckpointSeconds)};
  };

  const uint64_t rounds = schedule_.rounds();
  const uint64_t rounds_left = rounds - state_.round;
  const double cost =
      estimate_.of_epoch(run) * static_cast<double>(rounds_left) / static_cast<double>(rounds);
  reporter_.begin_step(cost, time_left() - cost);
  Progress progress{fmt::format("{}, epoch {} of {}", run.name(), state_.epoch + 1, epochs()), {}};
  RoundCosts costs;
  if (draw_order_) draw_order_->start_epoch(state_.epoch);
  rounds_->start_epoch(epoch_key());
  while (state_.round < rounds) {
    const auto [counts, requests] =
        network_ ? run_network_round(own_requests, costs) : run_sparse_round(own_requests, costs);
    ++state_.round;
    state_.counts.add(counts);
    const bool is_due = requests.stop || (requests.checkpoint && state_.round < rounds);
    if (can_save && is_due) write_checkpoint();
    if (requests.stop) return false;
    progress.share_done = static_cast<double>(costs.rounds) / static_cast<double>(rounds_left);
    reporter_.progress(progress);
  }
  finish_epoch(costs, watch.seconds());
  pool_.reset_arenas();
  if (can_save) write_checkpoint();
  return true;
}

void Trainer::finish_epoch(const RoundCosts& costs, double seconds) {
  const Stopwatch watch;
  state_.round = 0;
  ++state_.epoch;
  reporter_.begin_step(estimate_.of_dev_scores(current()), time_left());
  const bool save =
      plan_.is_main(current()) && options_.save_every && state_.epoch % *options_.save_every == 0;
  DevResult dev;
  if (is_scored() || save) {
    BestEpoch candidate = snapshot();
    if (is_scored()) {
      pipeline_.stage(current().stage).set_weights(candidate.weights);
      dev = score_on_dev(*inputs_.dev, definition_.spec, *stages_.at(current().stage), ranks_,
                         docs_, reporter_);
    }
    candidate.dev_total = dev.total;
    candidate.dev_scores = record_of(dev);
    if (save) write_model(candidate, fmt::format("{}.epoch{}", options_.model, state_.epoch));
    if (is_scored() && dev.total >= best_of(current()).dev_total) {
      best_of(current()) = std::move(candidate);
    }
  }

  EpochReport report{current(),     state_.epoch, epochs(), schedule_.shards, pool_.size(),
                     state_.counts, costs,        seconds,  watch.seconds(),  dev.scores};
  complete(report);
  reporter_.detail(report.text());
  if (!current().is_for_calibration) {
    reporter_.epoch(to_json(report));
    log_.write(report, reporter_);
  }
  watch_for_divergence();
  state_.counts = {};
}

void Trainer::complete(EpochReport& report) {
  struct OfRank {
    PaceWatch::Work work;
    uint64_t keys, resident_bytes, peak_resident_bytes;
  };
  const OfRank own{{report.costs.own_seconds, report.costs.own_words},
                   weights_.owned().size(),
                   resident_bytes(),
                   peak_resident_bytes()};
  std::vector<OfRank> all;
  ranks_.all_gather<OfRank>({&own, 1}, all);
  std::vector<PaceWatch::Work> work;
  for (const OfRank& rank : all) {
    work.push_back(rank.work);
    report.weights += rank.keys;
    report.resident_bytes = std::max(report.resident_bytes, rank.resident_bytes);
    report.peak_resident_bytes = std::max(report.peak_resident_bytes, rank.peak_resident_bytes);
  }
  if (network_) report.weights = network_->shape().weights();
  report.slow_ranks = pace_.judge(work, ranks_, reporter_);
}

void Trainer::watch_for_divergence() {
  // Dropout and shuffling alone move the rate by less than these, given so many words.
  constexpr double kFactor = 1.15;
  constexpr double kPoints = 2;
  constexpr uint64_t kFewestWords = 10'000;
  const double errors = percent_of(state_.counts.errors, state_.counts.words);
  if (state_.counts.words >= kFewestWords && errors > kFactor * fewest_errors_ + kPoints) {
    reporter_.warn(
        fmt::format("the {} is getting worse: its training errors rose from {:.1f}% to {:.1f}%; "
                    "try the default "
                    "⟦--learner⟧, ⟦--mixing⟧, ⟦--mix-every⟧ and ⟦--max-weights⟧",
                    current().name(), fewest_errors_, errors));
    fewest_errors_ = errors;
  }
  fewest_errors_ = std::min(fewest_errors_, errors);
}

BestEpoch Trainer::snapshot() {
  if (network_) return {PackedWeights(network_->network().to_bytes()), state_.epoch, 0, {}};
  const bool has_rows = find_stage_kind(current().stage)->chooses_classes();
  return {weights_.snapshot(options_.learner != Learner::kPerceptron, current().saved_weights,
                            has_rows ? FrozenRows::kLargestValue : INT16_MAX),
          state_.epoch,
          0,
          {}};
}

void Trainer::install(const StageRun& run) {
  if (!inputs_.dev && !run.feeds_later_runs && !run.is_for_calibration) return;
  pipeline_.stage(run.stage).set_weights(best_of(run).weights);
  const bool is_resuming = &run != current_;
  reporter_.begin_step(estimate_.of_predictions(run),
                       is_resuming ? time_left() : estimate_.of_runs(plan_.after(run)));
  if (run.feeds_later_runs) {
    predictions_.make(run, stages_before(run), docs_, reporter_);
    if (!options_.checkpoint.empty()) predictions_.collect(run);
  }
  const StageRun& next = plan_.after(run).front();
  if (!run.is_for_calibration || next.is_for_calibration || !run.held_out) return;
  if (!state_.calibration.fields().empty()) return;  // It came from the checkpoint.
  state_.calibration = calibrator().on_held_out(examples_, inputs_.train->summary(), *run.held_out,
                                                stages_before(next));
}

void Trainer::write_checkpoint() {
  if (network_) network_->gather_state();
  if (ranks_.is_first()) {
    save_checkpoint(
        {options_.checkpoint, OutputKind::kCheckpoint, checkpoint_audience_}, definition_, state_,
        {weights_.steps(), [&](const VisitLiveWeight& visit) { weights_.for_each_weight(visit); },
         network_ ? network_->state() : std::span<float>(),
         [&](ArchiveWriter& out) { predictions_.write(out); }});
  } else {
    weights_.for_each_weight([](const LiveWeight& /*live*/) {});
  }
  since_checkpoint_.restart();
}

void Trainer::write_model(const BestEpoch& last, const std::string& path) {
  if (plan_.calibrates && inputs_.dev) {
    pipeline_.stage(current().stage).set_weights(last.weights);
    reporter_.begin_step(0, time_left());
    state_.calibration = calibrator().on_dev(*inputs_.dev);
  }
  ranks_.fail_as_one([&] {
    if (!ranks_.is_first()) return;
    const PackedWeights none;
    ByStage<const PackedWeights*> weights;
    for (const auto& [stage, settings] : definition_.spec.stages) weights[stage] = &none;
    Provenance provenance{training_record(definition_.identity), {}};
    for (const StageRun& run : plan_.runs) {
      if (run.held_out) continue;
      const BestEpoch& best = plan_.is_main(run) ? last : best_of(run);
      weights[run.stage] = &best.weights;
      provenance.training.set(run.stage + "-epoch", best.epoch);
      for (const auto& [name, score] : best.dev_scores.fields())
        provenance.dev_scores.set(name, score);
    }
    ModelSpec spec = definition_.spec;
    spec.calibration = state_.calibration;
    if (std::optional<Card> card = Card::stored(spec.card, options_.checkpoint)) {
      card->scores = {{"dev", provenance.dev_scores}};
      spec.card = card->json();
    }
    if (options_.model_file != nullptr) {
      save_model(spec, provenance, weights, *options_.model_file);
    } else {
      Output target(path, OutputKind::kModel, model_audience_);
      save_model(spec, provenance, weights, target.file());
      target.commit();
    }
    std::string line = fmt::format("wrote {} from epoch {}, after {}; peak memory {}", path,
                                   last.epoch, format_duration(reporter_.seconds_since_start()),
                                   format_bytes(peak_resident_bytes()));
    if (path != options_.model) return reporter_.detail(line);
    std::string_view separator = "; dev ";
    for (const auto& [name, score] : last.dev_scores.fields()) {
      line += fmt::format("{}{} {}", std::exchange(separator, ", "), name, to_text(score));
    }
    reporter_.note(line);
  });
}

}  // namespace arcmix
