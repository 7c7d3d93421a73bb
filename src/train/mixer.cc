#include "train/mixer.h"

#include <numeric>

#include "base/stopwatch.h"
#include "weights/key_numbers.h"

namespace arcmix {
namespace {

constexpr size_t kPrefetchDistance = 16;

struct Total {
  uint32_t shards;
  int64_t delta;
  int64_t held;
};

size_t own_share(size_t pass_size, uint32_t ranks) {
  return Mixer::largest_pass(pass_size / ranks);
}

}  // namespace

// The buffers are made at full size so that their pages are touched now.
Mixer::Mixer(Cluster& cluster, Mixing rule, size_t pass_size, Weight threshold)
    : cluster_(cluster),
      rule_(rule),
      pass_size_(pass_size),
      threshold_(threshold),
      counts_(cluster.size()),
      places_(cluster.size()),
      outgoing_(largest_pass(pass_size)),
      received_(own_share(pass_size, cluster.size())),
      own_results_(received_.size()),
      all_results_(outgoing_.size()) {}

size_t Mixer::buffer_bytes(size_t pass_size, uint32_t ranks) {
  return (largest_pass(pass_size) + own_share(pass_size, ranks)) *
         (sizeof(Change) + sizeof(KeyWeight));
}

size_t Mixer::arena_bytes(size_t pass_size, uint32_t ranks) {
  const size_t share = own_share(pass_size, ranks);
  return share * (sizeof(Total) + sizeof(Change)) + KeyNumbers::bytes_for(share);
}

Mixer::Result Mixer::mix(std::span<const Change> changes, RoundSize round, SharedWeights& weights,
                         Arena& arena) {
  Result result;
  weights.add_steps(round.steps * round.shards * round.emphasis);
  const uint64_t passes = (round.changes + pass_size_ - 1) / pass_size_;
  for (uint64_t pass = 0; pass < passes; ++pass) {
    send_to_owners(changes, pass, passes, weights);
    const Arena::Scope scope(arena);
    enter_in_ledger(merge_received(round.shards, arena), round.emphasis, weights);
    cluster_.all_gather<KeyWeight>(own_results_, all_results_);

    const Stopwatch watch;
    WeightTable& table = weights.table();
    table.for_each_fetched(
        all_results_, [&](KeyWeight change) { table.add(change.key, change.weight, kMaxWeight); });
    result.applied += all_results_.size();
    result.repeated_seconds += watch.seconds();
    result.evicted += weights.enforce_cap(&result.repeated_seconds);
  }
  return result;
}

void Mixer::send_to_owners(std::span<const Change> changes, uint64_t pass, uint64_t passes,
                           const SharedWeights& weights) {
  const auto for_each_in_pass = [&](auto visit) {
    for (const Change& change : changes) {
      if ((scramble(change.key) * passes) >> 32 == pass)
        visit(change, weights.owner_of(change.key));
    }
  };
  std::ranges::fill(counts_, 0);
  for_each_in_pass([&](const Change& /*change*/, uint32_t owner) { ++counts_[owner]; });
  std::exclusive_scan(counts_.begin(), counts_.end(), places_.begin(), size_t{0});
  outgoing_.resize(places_.back() + counts_.back());
  for_each_in_pass(
      [&](const Change& change, uint32_t owner) { outgoing_[places_[owner]++] = change; });
  cluster_.all_to_all<Change>(outgoing_, counts_, received_);
}

std::span<const Change> Mixer::merge_received(uint32_t shards, Arena& arena) const {
  KeyNumbers numbers(received_.size(), arena);
  const std::span<Total> totals = arena.filled<Total>(received_.size(), {});
  for (size_t i = 0; i < received_.size(); ++i) {
    numbers.prefetch(received_[std::min(i + kPrefetchDistance, received_.size() - 1)].key);
    const Change& change = received_[i];
    Total& total = totals[numbers.number_of(change.key)];
    total.shards += change.delta != 0 ? 1 : 0;
    total.delta += change.delta;
    total.held += change.held;
  }

  const std::span<Change> mixed = arena.allocate<Change>(numbers.keys().size());
  for (size_t i = 0; i < mixed.size(); ++i) {
    const uint32_t divisor = rule_ == Mixing::kUniform ? shards : std::max(totals[i].shards, 1U);
    mixed[i] = {numbers.keys()[i], static_cast<Weight>(divide_rounded(totals[i].delta, divisor)),
                totals[i].held};
  }
  return mixed;
}

void Mixer::enter_in_ledger(std::span<const Change> mixed, uint32_t emphasis,
                            SharedWeights& weights) {
  const auto steps = static_cast<int64_t>(weights.steps());
  own_results_.resize(mixed.size());
  size_t count = 0;
  weights.ledger().for_each_fetched(mixed, [&](const Change& change) {
    History& history = weights.ledger().at(change.key);
    const Weight due = history.pending() + change.delta;
    const Weight passed_on = due * Weight{std::abs(due) >= threshold_};
    // No step so far has had the mixed change; the shards' steps had their own.
    history.update(change.held * emphasis - passed_on * steps, due - passed_on);
    own_results_[count] = {change.key, passed_on};
    count += size_t{passed_on != 0};
  });
  own_results_.resize(count);
}

}  // namespace arcmix
