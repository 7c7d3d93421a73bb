#include "train/trainer.h"

#include <utility>

#include "base/byte_size.h"
#include "base/random.h"
#include "train/dev_scores.h"

namespace arcmix {
namespace {

void check_resumable(const TrainingState& state, const Job& job) {
  if (state.course() >= job.courses.size() || state.round > job.schedule().rounds()) {
    fail("{}: the checkpoint does not fit this run", job.options.checkpoint);
  }
  const uint64_t begun = state.epoch + (state.round > 0 ? 1 : 0);
  if (begun > job.courses[state.course()].epochs) {
    fail("{}: cannot resume with --epochs {}, as the checkpoint has reached epoch {}",
         job.options.checkpoint, job.courses[state.course()].epochs, begun);
  }
}

}  // namespace

Trainer::Trainer(Job& job, const std::atomic<bool>& stop)
    : job_(job),
      stop_(stop),
      pipeline_(job.run.model),
      lessons_(job, pipeline_),
      weights_(job.cluster, job.plan.limits),
      outbox_(job.schedule().round_shards_on_a_rank(job.cluster.size()), job.plan.limits.borrowed),
      mixer_(job.cluster, job.options.mixing, job.plan.pass_size,
             mixing_threshold(job.options.learner, job.train->summary().words)),
      arena_(job.plan.arena) {
  const auto length_of = [&job](uint64_t position) { return job.train->entry(position).words; };
  for (uint32_t shard = 0; shard < job.schedule().shards; ++shard) {
    if (!job.owns_shard(shard)) continue;
    shards_.push_back({shard, {job.schedule(), shard, job.options.seed, length_of}});
  }
  for (const Stage stage : kStages) {
    if (!job.planner().needs_table(stage)) continue;
    pipeline_.reserve(stage, SharedWeights::largest_snapshot(
                                 saved_weights(stage, job.run.max_weights, job.options)));
  }
  if (!job.checkpoint) return;
  state_ = job.checkpoint->restore(weights_);
  check_resumable(state_, job);
  job.progress.say(fmt::format("resuming from {}: {}, after {} epochs and {} rounds",
                               job.checkpoint->name(), course_name(course()), state_.epoch,
                               state_.round));
}

bool Trainer::run() {
  for (size_t finished = 0; finished < state_.course(); ++finished) put_to_use(finished);
  if (!job_.checkpoint) start_course();
  job_.checkpoint.reset();
  for (;;) {
    while (state_.epoch < course().epochs) {
      if (!run_epoch()) return false;
    }
    if (!is_scored()) state_.kept.back() = {snapshot(), state_.epoch, 0, {}};
    if (state_.kept.size() == job_.courses.size()) break;
    put_to_use(state_.course());
    state_.kept.emplace_back();
    start_course();
  }
  write_model(state_.kept.back(), job_.options.model);
  return true;
}

void Trainer::start_course() {
  state_.epoch = 0;
  weights_.clear();
  if (!job_.earlier_model) return;
  // New labels or tags may widen the rows, which takes one more bit of each key.
  const size_t old_row = job_.earlier_model->description.row_size(course().stage);
  const size_t new_row = job_.run.model.row_size(course().stage);
  uint64_t added = 0;
  job_.earlier_model->weights[index_of(course().stage)].for_each([&](KeyWeight entry) {
    weights_.restore({class_key(entry.key, entry.key % old_row, new_row), entry.weight, {}});
    if (++added % job_.plan.pass_size == 0) weights_.enforce_cap();
  });
  weights_.enforce_cap();
}

bool Trainer::run_epoch() {
  const Stopwatch watch;
  const uint64_t rounds = job_.schedule().rounds();
  EpochCosts costs;
  for (Shard& shard : shards_) shard.order.start_epoch(epoch_key());
  while (state_.round < rounds) {
    // The rows worth copying are mostly known after a few rounds.
    if (costs.rounds == 0 || (state_.epoch == 0 && state_.round == rounds / 8)) {
      weights_.table().speed_up_rows(job_.run.model.row_size(course().stage));
    }
    const Requests requests = run_round(costs);
    if (requests.stop || (requests.checkpoint && state_.round < rounds)) write_checkpoint();
    if (requests.stop) return false;
    if (job_.progress.is_overdue()) {
      const double left = watch.seconds() * static_cast<double>(rounds - state_.round) /
                          static_cast<double>(costs.rounds);
      job_.progress.say(fmt::format("{} epoch {}: {}% done, {} left in it", course_name(course()),
                                    state_.epoch + 1, 100 * state_.round / rounds,
                                    format_duration(left)));
    }
  }
  costs.seconds = watch.seconds();
  finish_epoch(costs);
  arena_.reset();
  if (!job_.options.checkpoint.empty()) write_checkpoint();
  return true;
}

Trainer::Requests Trainer::run_round(EpochCosts& costs) {
  const Schedule::Round round = job_.schedule().round(state_.round);
  const uint64_t end = round.first_step + round.steps;
  std::array<uint64_t, 6> totals{};
  auto& [words, errors, changes, refused, stop, checkpoint] = totals;
  outbox_.clear();
  double slowest_shard = 0;
  for (Shard& shard : shards_) {
    if (!round.has(shard.number)) continue;
    const Stopwatch turn;
    for (uint64_t step = round.first_step; step < end; ++step) {
      const std::optional<uint64_t> position = shard.order.position_at(step);
      if (!position) continue;
      const Arena::Scope scope(arena_);
      const uint32_t draw = Random({job_.options.seed, epoch_key(), *position, 2}).next();
      const Lesson lesson = lessons_.study(course(), *position, draw, weights_.table(), arena_);
      outbox_.add(lesson.update, end - step, weights_.table());
      words += lesson.words;
      errors += lesson.errors;
    }
    outbox_.end_shard(weights_.table());
    slowest_shard = std::max(slowest_shard, turn.seconds());
  }

  const Stopwatch watch;
  const Cluster::Traffic before = job_.cluster.traffic();
  const bool can_save = !job_.options.checkpoint.empty();
  changes = outbox_.changes().size();
  refused = outbox_.refused();
  stop = can_save && stop_ ? 1 : 0;
  checkpoint = can_save && since_checkpoint_.seconds() >= job_.options.checkpoint_seconds ? 1 : 0;
  job_.cluster.sum(totals);
  const uint32_t emphasis =
      emphasis_of(state_.epoch, course().stage, job_.options.learner, job_.schedule().sentences);
  const Mixer::Result mixed = mixer_.mix(
      outbox_.changes(), {changes, round.shards, round.steps, emphasis}, weights_, arena_);

  ++state_.round;
  state_.counts.add({words, errors, refused, mixed.evicted});
  costs.words += words;
  costs.rounds += 1;
  costs.changes_sent += changes;
  costs.changes_applied += mixed.applied;
  costs.traffic.collectives += job_.cluster.traffic().collectives - before.collectives;
  costs.traffic.bytes_received += job_.cluster.traffic().bytes_received - before.bytes_received;
  costs.repeated_seconds += mixed.repeated_seconds;
  costs.slowest_shard_seconds += slowest_shard;
  costs.mix_seconds += watch.seconds();
  return {stop > 0, checkpoint > 0};
}

void Trainer::finish_epoch(EpochCosts costs) {
  const Stopwatch watch;
  const TrainOptions& options = job_.options;
  state_.round = 0;
  ++state_.epoch;
  const bool save = options.save_every > 0 && state_.epoch % options.save_every == 0 &&
                    state_.kept.size() == job_.courses.size();
  DevResult dev{};
  if (is_scored() || save) {
    Kept candidate{snapshot(), state_.epoch, 0, {}};
    if (is_scored()) {
      pipeline_.set_weights(course().stage, candidate.weights);
      dev = score_on_dev(job_, pipeline_, course().stage, arena_);
    }
    candidate.merit = dev.merit;
    for (const DevScore& score : dev.scores) {
      candidate.scores.emplace_back(score.name, fmt::format("{:.2f}", score.value));
    }
    if (save) write_model(candidate, fmt::format("{}.epoch{}", options.model, state_.epoch));
    if (is_scored() && candidate.merit >= state_.kept.back().merit) {
      state_.kept.back() = std::move(candidate);
    }
  }
  costs.dev_seconds = watch.seconds();

  std::array<uint64_t, 2> memory{resident_bytes(), peak_resident_bytes()};
  job_.cluster.max(memory);
  job_.progress.report({course(), state_.epoch, job_.schedule().shards,
                        std::exchange(state_.counts, {}), costs, dev.scores, weights_.count(),
                        memory[0], memory[1]});
}

PackedWeights Trainer::snapshot() {
  return weights_.snapshot(job_.options.learner != Learner::kPerceptron,
                           saved_weights(course().stage, job_.run.max_weights, job_.options),
                           chooses_classes(course().stage) ? FrozenRows::kLargestValue : INT16_MAX);
}

void Trainer::put_to_use(size_t finished_course) {
  const Course& finished = job_.courses[finished_course];
  if (!job_.planner().needs_table(finished.stage)) return;
  pipeline_.set_weights(finished.stage, state_.kept[finished_course].weights);
  if (Lessons::hands_on(finished)) lessons_.hand_on(finished, arena_);
}

void Trainer::write_checkpoint() {
  save_checkpoint(job_.options.checkpoint, job_.run, state_, weights_, job_.cluster);
  since_checkpoint_.restart();
}

void Trainer::write_model(const Kept& last, const std::string& path) {
  job_.cluster.together([&] {
    if (!job_.cluster.is_first()) return;
    const PackedWeights none;
    StageWeights weights{&none, &none, &none, &none};
    Description model = job_.run.model;
    for (size_t i = 0; i < job_.courses.size(); ++i) {
      const Course& course = job_.courses[i];
      if (course.fold) continue;
      const Kept& kept = i + 1 == job_.courses.size() ? last : state_.kept[i];
      weights[index_of(course.stage)] = &kept.weights;
      model.training.emplace_back(course_name(course) + "-epoch", std::to_string(kept.epoch));
      model.scores.insert(model.scores.end(), kept.scores.begin(), kept.scores.end());
    }
    save_model(model, weights, path);
    job_.progress.say(fmt::format("wrote {} from epoch {}, after {}; peak memory {}", path,
                                  last.epoch, format_duration(job_.progress.seconds()),
                                  format_bytes(peak_resident_bytes())));
  });
}

}  // namespace arcmix
