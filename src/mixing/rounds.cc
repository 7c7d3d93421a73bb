#include "mixing/rounds.h"

#include <queue>

#include "base/resources.h"

namespace arcmix {
namespace {

/// Takes sentences as their lengths and positions, and gives groups of positions, each with the
/// longest first. Every thread is to have as many groups as the others, and of like size.
std::vector<std::vector<uint64_t>> deal_into_groups(
    std::vector<std::pair<uint32_t, uint64_t>> sentences, unsigned threads) {
  std::ranges::sort(sentences, std::greater());
  uint64_t words = 0;
  for (const auto& [length, position] : sentences) words += length;
  const uint64_t wanted = (words / (threads * Rounds::kGroupWords * 7 / 8) + 1) * threads;

  using Size = std::pair<uint64_t, size_t>;  // A group's words, and its number.
  std::priority_queue<Size, std::vector<Size>, std::greater<>> smallest;
  std::vector<std::vector<uint64_t>> groups;
  for (const auto& [length, position] : sentences) {
    Size size{0, groups.size()};
    if (groups.size() < wanted || smallest.top().first + length > Rounds::kGroupWords) {
      groups.emplace_back();
    } else {
      size = smallest.top();
      smallest.pop();
    }
    groups[size.second].push_back(position);
    smallest.emplace(size.first + length, size.second);
  }
  return groups;
}

}  // namespace

Rounds::Rounds(Communicator& ranks, ThreadPool& pool, const Schedule& schedule,
               const MixingSettings& settings, KeyBins bins, uint64_t seed,
               const ShardOrder::LengthOf& length_of)
    : ranks_(ranks),
      pool_(pool),
      schedule_(schedule),
      length_of_(length_of),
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
  const std::span<Shard> shards = own_shards_of(round);
  const Stopwatch watch;
  outbox_.clear();
  pool_.run(shards.size(), [&](size_t task, Worker& worker) {
    ShardTurn& turn = turns_[turns_.size() < pool_.size() ? task : worker.number];
    take_turn(shards[task], round, learn, weights.table(), turn, worker);
  });

  EpochCounts own;
  double slowest_shard = 0;
  for (const Shard& shard : shards) {
    own.add(shard.counts);
    slowest_shard = std::max(slowest_shard, shard.seconds);
  }
  costs.slowest_shard_seconds += slowest_shard;
  costs.own_seconds += watch.seconds();
  return finish(own, own_requests(), costs, [&](std::span<uint64_t> sums) {
    return mixer_.mix(outbox_, {round.shards, round.steps, averaging_weight}, weights, sums);
  });
}

Rounds::Outcome Rounds::run(uint64_t number, const DescentStep& step,
                            const AddGradient& add_gradient,
                            const std::function<Requests()>& own_requests, DenseWeights& weights,
                            RoundCosts& costs) {
  const Schedule::Round round = schedule_.round(number);
  const Stopwatch watch;
  const std::span<Shard> shards = own_shards_of(round);
  std::vector<std::pair<uint32_t, uint64_t>> sentences(shards.size() * round.steps);
  pool_.run(shards.size(), [&](size_t task, Worker& /*worker*/) {
    for (uint64_t i = 0; i < round.steps; ++i) {
      const std::optional<uint64_t> position = shards[task].order.position_at(round.first_step + i);
      if (position) sentences[task * round.steps + i] = {length_of_(*position), *position};
    }
  });
  std::erase_if(sentences, [](const auto& sentence) { return sentence.first == 0; });
  const auto groups = deal_into_groups(std::move(sentences), pool_.size());
  std::vector<EpochCounts> counts(groups.size());
  pool_.run(groups.size(), [&](size_t group, Worker& worker) {
    counts[group] = add_gradient(groups[group], worker);
  });

  EpochCounts own;
  for (const EpochCounts& some : counts) own.add(some);
  costs.own_seconds += watch.seconds();
  return finish(own, own_requests(), costs, [&](std::span<uint64_t> sums) {
    return Mixer::Result{.repeated_seconds = weights.descend(step, sums)};
  });
}

std::span<Rounds::Shard> Rounds::own_shards_of(const Schedule::Round& round) {
  const auto from = [&](uint32_t shard) {
    return std::ranges::lower_bound(shards_, shard, {}, &Shard::number);
  };
  return {from(round.first_shard), from(round.first_shard + round.shards)};
}

Rounds::Outcome Rounds::finish(EpochCounts own, Requests requests, RoundCosts& costs,
                               const std::function<Mixer::Result(std::span<uint64_t>)>& mix) {
  const Stopwatch watch;
  const Communicator::Traffic before = ranks_.traffic();
  std::array<uint64_t, 5> totals{own.words, own.errors, own.refused_changes, requests.stop,
                                 requests.checkpoint};
  const Mixer::Result mixed = mix(totals);
  const auto [words, errors, refused, stop, checkpoint] = totals;
  costs.own_words += own.words;
  costs.words += words;
  costs.rounds += 1;
  costs.changes_sent += mixed.changes;
  costs.changes_applied += mixed.applied;
  costs.traffic.collectives += ranks_.traffic().collectives - before.collectives;
  costs.traffic.bytes_received += ranks_.traffic().bytes_received - before.bytes_received;
  costs.repeated_seconds += mixed.repeated_seconds;
  costs.mix_seconds += watch.seconds();
  costs.own_seconds +=
      watch.seconds() - (ranks_.traffic().waiting_seconds - before.waiting_seconds);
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
