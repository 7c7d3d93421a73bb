#include "train/mixer.h"

#include <bit>
#include <numeric>

#include "base/stopwatch.h"

namespace arcmix {
namespace {

constexpr size_t kPrefetchDistance = 12;

struct Total {
  Key key;
  uint32_t shards;
  int64_t delta;
  int64_t held;
};

size_t own_share(size_t pass_size, uint32_t ranks) {
  return Mixer::largest_pass(pass_size / ranks);
}

}  // namespace

// The buffers are made at full size so that their pages are touched now.
Mixer::Mixer(Cluster& cluster, Mixing rule, size_t pass_size)
    : cluster_(cluster),
      rule_(rule),

      pass_size_(pass_size),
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
  return share * sizeof(Total) + std::bit_ceil(2 * share + 2) * kKeyIndexBucketBytes;
}

Mixer::Result Mixer::mix(std::span<const Change> changes, RoundSize round, SharedWeights& weights,
                         Arena& arena) {
  Result result;
  weights.add_steps(round.steps * round.shards);
  const uint64_t passes = (round.changes + pass_size_ - 1) / pass_size_;
  for (uint64_t pass = 0; pass < passes; ++pass) {
    send_to_owners(changes, pass, passes, weights);
    merge_received(round.shards, weights, arena);
    cluster_.all_gather<KeyWeight>(own_results_, all_results_);

    const Stopwatch watch;
    WeightTable& table = weights.table();
    for (size_t i = 0; i < all_results_.size(); ++i) {
      table.prefetch(all_results_[std::min(i + kPrefetchDistance, all_results_.size() - 1)].key);
      table.add(all_results_[i].key, all_results_[i].weight, kMaxWeight);
    }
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

void Mixer::merge_received(uint32_t shards, SharedWeights& weights, Arena& arena) {
  const Arena::Scope scope(arena);
  KeyIndex places = make_key_index(received_.size(), arena);
  BoundedList<Total> list(arena, received_.size());
  for (const Change& change : received_) {
    const auto [place, is_new] = places.try_emplace(change.key, list.size());
    if (is_new) list.push_back({change.key, 0, 0, 0});
    Total& total = list.items()[place->second];
    total.shards += change.delta != 0 ? 1 : 0;
    total.delta += change.delta;
    total.held += change.held;
  }

  own_results_.clear();
  const std::span<const Total> totals = list.items();
  for (size_t i = 0; i < totals.size(); ++i) {
    weights.ledger().prefetch(totals[std::min(i + kPrefetchDistance, totals.size() - 1)].key);
    const Total& total = totals[i];
    const uint32_t divisor = rule_ == Mixing::kUniform ? shards : std::max(total.shards, 1U);
    const int64_t delta = divide_rounded(total.delta, divisor);
    // No step so far has had the mixed change; the shards' steps had their own.
    weights.ledger().at(total.key) += total.held - delta * static_cast<int64_t>(weights.steps());
    if (delta != 0) own_results_.push_back({total.key, static_cast<Weight>(delta)});
  }
}

}  // namespace arcmix
