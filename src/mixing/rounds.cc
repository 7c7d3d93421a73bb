#include "mixing/rounds.h"

#include "base/stopwatch.h"

namespace arcmix {

Rounds::Rounds(Communicator& ranks, ThreadPool& pool, const Schedule& schedule,
               const MixingSettings& settings, KeyBins bins, uint64_t seed,
               const ShardOrder::LengthOf& length_of)
    : ranks_(ranks),
      pool_(pool),
      schedule_(schedule),
      outbox_(schedule.round_shards_on_a_rank(ranks.size()), settings.shard_quota, bins),
      mixer_(ranks, pool, settings, bins) {
  for (uint32_t shard = 0; shard < schedule.shards; ++shard) {
    if (owner_of_shard(shard, ranks.size()) != ranks.rank()) continue;
    shards_.push_back({shard, {schedule, shard, seed, length_of}});
  }
  const size_t turns = std::min<size_t>(pool.size(), schedule.round_shards_on_a_rank(ranks.size()));
  while (turns_.size() < turns) turns_.emplace_back(settings.shard_quota, schedule.round_steps);
}

size_t Rounds::buffer_bytes(const Schedule& schedule, const MixingSettings& settings,
                            Parallelism parallelism) {
  const size_t shards = schedule.round_shards_on_a_rank(parallelism.ranks);
  return std::min<size_t>(parallelism.threads, shards) *
             ShardTurn::bytes_for(settings.shard_quota, schedule.round_steps) +
         Outbox::bytes_for(shards, settings.shard_quota, parallelism.bins()) +
         Mixer::buffer_bytes(settings, parallelism.bins());
}

void Rounds::start_epoch(uint64_t epoch) {
  for (Shard& shard : shards_) shard.order.start_epoch(epoch);
}

Rounds::Outcome Rounds::run(uint64_t number, uint32_t averaging_weight, const Learn& learn,
                            const std::function<Requests()>& own_requests, SharedWeights& weights,
                            RoundCosts& costs) {
  const Schedule::Round round = schedule_.round(number);
  const auto from = [&](uint32_t shard) {
    return std::ranges::lower_bound(shards_, shard, {}, &Shard::number);
  };
  const std::span<Shard> shards(from(round.first_shard), from(round.first_shard + round.shards));
  outbox_.clear();
  pool_.run(shards.size(), [&](size_t task, Worker& worker) {
    ShardTurn& turn = turns_[turns_.size() < pool_.size() ? task : worker.number];
    take_turn(shards[task], round, learn, weights.table(), turn, worker);
  });

  const Stopwatch watch;
  const Communicator::Traffic before = ranks_.traffic();
  EpochCounts own;
  double slowest_shard = 0;
  for (const Shard& shard : shards) {
    own.add(shard.counts);
    slowest_shard = std::max(slowest_shard, shard.seconds);
  }
  const Requests requests = own_requests();
  std::array<uint64_t, 6> totals{own.words,      own.errors,    own.refused_changes,
                                 outbox_.size(), requests.stop, requests.checkpoint};
  ranks_.sum(totals);
  const auto [words, errors, refused, changes, stop, checkpoint] = totals;
  const Mixer::Result mixed =
      mixer_.mix(outbox_, {changes, round.shards, round.steps, averaging_weight}, weights);

  costs.words += words;
  costs.rounds += 1;
  costs.changes_sent += changes;
  costs.changes_applied += mixed.applied;
  costs.traffic.collectives += ranks_.traffic().collectives - before.collectives;
  costs.traffic.bytes_received += ranks_.traffic().bytes_received - before.bytes_received;
  costs.repeated_seconds += mixed.repeated_seconds;
  costs.slowest_shard_seconds += slowest_shard;
  costs.mix_seconds += watch.seconds();
  return {{words, errors, refused, mixed.evicted}, {stop > 0, checkpoint > 0}};
}

void Rounds::take_turn(Shard& shard, const Schedule::Round& round, const Learn& learn,
                       const WeightTable& mixed, ShardTurn& turn, Worker& worker) {
  const Stopwatch watch;
  EpochCounts counts;
  turn.clear();
  const uint64_t end = round.first_step + round.steps;
  for (uint64_t step = round.first_step; step < end; ++step) {
    const std::optional<uint64_t> position = shard.order.position_at(step);
    if (!position) continue;
    const Arena::Scope scope(worker.arena);
    const Update update = learn(*position, turn.view_of(mixed), worker);
    turn.add(update.terms, end - step);
    counts.add({update.words, update.errors});
  }
  outbox_.put(turn.changes());
  counts.refused_changes = turn.refused();
  shard.counts = counts;
  shard.seconds = watch.seconds();
}

}  // namespace arcmix
