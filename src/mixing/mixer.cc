#include "mixing/mixer.h"

#include <numeric>

#include "base/resources.h"
#include "weights/key_numbers.h"

namespace arcmix {
namespace {

struct Total {
  uint32_t shards;
  int64_t delta;
  int64_t held;
};

/// The most items of one pass that each buffer holds.
struct PassSizes {
  PassSizes(const MixingSettings& settings, KeyBins bins)
      : all(with_room_for_noise(settings.pass_size)),
        own(with_room_for_noise(settings.pass_size / bins.ranks)),
        travelling(bins.ranks > 1 ? own : 0),
        bin(with_room_for_noise(settings.pass_size / bins.count())) {}

  size_t all, own, travelling, bin;
};

template <class Item>
std::span<const Item> items_in_bin(std::span<const Item> sorted, KeyBins bins, size_t bin) {
  const auto bin_of = [&](const Item& item) { return bins.bin_of(item.key); };
  return {std::ranges::lower_bound(sorted, bin, {}, bin_of),
          std::ranges::upper_bound(sorted, bin, {}, bin_of)};
}

}  // namespace

// The buffers are made at full size so that their pages are touched now.
Mixer::Mixer(Communicator& ranks, ThreadPool& pool, const MixingSettings& settings, KeyBins bins)
    : ranks_(ranks),
      pool_(pool),
      settings_(settings),
      bins_(bins),
      work_(bins.count()),
      bin_starts_(bins.count() + 1),
      sent_starts_(bins.ranks + 1),
      received_counts_(bins.ranks) {
  const PassSizes sizes(settings, bins);
  outgoing_.resize(sizes.travelling);
  received_.resize(sizes.travelling);
  own_results_.resize(sizes.own);
  other_results_.resize(sizes.all - sizes.own);
  for (size_t i = 0; i < bins.per_rank; ++i) work_[first_own_bin() + i].results.resize(sizes.bin);
}

size_t Mixer::buffer_bytes(const MixingSettings& settings, KeyBins bins) {
  const PassSizes sizes(settings, bins);
  return 2 * sizes.travelling * sizeof(Change) + bins.count() * (sizeof(BinWork) + sizeof(size_t)) +
         (sizes.all + bins.per_rank * sizes.bin) * sizeof(KeyWeight);
}

size_t Mixer::arena_bytes(const MixingSettings& settings, KeyBins bins) {
  const size_t changes = PassSizes(settings, bins).bin;
  return changes * (sizeof(Total) + sizeof(Change)) + KeyNumbers::bytes_for(changes);
}

Mixer::Result Mixer::mix(const Outbox& outbox, RoundSize round, SharedWeights& weights,
                         std::span<uint64_t> sums) {
  // Only the first trip tells how many passes there are. Most rounds have one, so a rank sends its
  // changes with that trip, unless they are too many for the buffers.
  constexpr size_t kAlwaysFew = 1 << 15;
  const bool are_few = outbox.size() - outbox.size() / bins_.ranks <=
                       std::max(PassSizes(settings_, bins_).travelling, kAlwaysFew);
  std::vector<uint64_t> totals{outbox.size(), are_few ? 0U : 1U};
  totals.insert(totals.end(), sums.begin(), sums.end());
  exchange(outbox, are_few ? std::optional(Pass{0, 1}) : std::nullopt, totals);
  std::ranges::copy(std::span(totals).last(sums.size()), sums.begin());
  const bool have_all_come = totals[1] == 0;

  Result result{.changes = totals[0]};
  weights.add_steps(round.steps * round.shards * round.averaging_weight);
  const uint64_t passes = (result.changes + settings_.pass_size - 1) / settings_.pass_size;
  for (Pass pass{0, passes}; pass.number < passes; ++pass.number) {
    if (passes > 1 || !have_all_come) exchange(outbox, pass, {});
    mix_own_bins(outbox, pass, round, weights);
    const uint64_t keys = share_results(weights);
    for (BinWork& work : work_) {
      for (const auto [key, delta] : work.not_applied) weights.table().add(key, delta);
      work.not_applied.clear();
      result.repeated_seconds += std::exchange(work.apply_seconds, 0);
    }
    result.applied += own_results_.size() + other_results_.size();
    result.evicted += weights.enforce_cap(keys, &result.repeated_seconds);
  }
  return result;
}

/// A rank's changes to its own keys stay in the outbox.
void Mixer::exchange(const Outbox& outbox, std::optional<Pass> pass, std::span<uint64_t> sums) {
  std::ranges::fill(bin_starts_, 0);
  const size_t tasks = pass ? other_bins() : 0;
  pool_.run(tasks, [&](size_t task, Worker& /*worker*/) {
    const size_t bin = other_bin(task);
    size_t count = 0;
    for (size_t shard = 0; shard < outbox.shards(); ++shard)
      count += pass->count_in(outbox.in_bin(shard, bin));
    bin_starts_[bin + 1] = count;
  });
  std::partial_sum(bin_starts_.begin(), bin_starts_.end(), bin_starts_.begin());
  outgoing_.resize(std::max(outgoing_.size(), bin_starts_.back()));
  pool_.run(tasks, [&](size_t task, Worker& /*worker*/) {
    const size_t bin = other_bin(task);
    Change* next = outgoing_.data() + bin_starts_[bin];
    const auto in_pass = [own = *pass](const Change& change) { return own.has(change.key); };
    for (size_t shard = 0; shard < outbox.shards(); ++shard)
      next = std::ranges::copy_if(outbox.in_bin(shard, bin), next, in_pass).out;
  });
  for (size_t rank = 0; rank <= bins_.ranks; ++rank)
    sent_starts_[rank] = bin_starts_[rank * bins_.per_rank];
  ranks_.exchange({{std::span<const Change>(outgoing_), sent_starts_, received_, received_counts_}},
                  sums, {});
}

std::span<const Change> Mixer::merge(size_t bin, const Outbox& outbox, Pass pass, uint32_t shards,
                                     Arena& arena) const {
  BoundedList<std::span<const Change>> sources(arena, outbox.shards() + bins_.ranks);
  for (size_t shard = 0; shard < outbox.shards(); ++shard) {
    sources.push_back(outbox.in_bin(shard, bin));
  }
  std::span<const Change> unread = received_;
  for (const size_t count : received_counts_) {
    sources.push_back(items_in_bin(unread.first(count), bins_, bin));
    unread = unread.subspan(count);
  }
  size_t count = 0;
  for (const auto source : sources.items()) count += pass.count_in(source);

  KeyNumbers numbers(count, arena);
  const std::span<Total> totals = arena.filled<Total>(count, {});
  for (const auto source : sources.items()) {
    for (const Change& change : source) {
      if (!pass.has(change.key)) continue;
      Total& total = totals[numbers.number_of(change.key)];
      total.shards += change.delta != 0 ? 1 : 0;
      total.delta += change.delta;
      total.held += change.held;
    }
  }

  const std::span<Change> mixed = arena.allocate<Change>(numbers.keys().size());
  for (size_t i = 0; i < mixed.size(); ++i) {
    const uint32_t divisor =
        settings_.rule == Mixing::kUniform ? shards : std::max(totals[i].shards, 1U);
    mixed[i] = {numbers.keys()[i], static_cast<Weight>(divide_rounded(totals[i].delta, divisor)),
                totals[i].held};
  }
  return mixed;
}

void Mixer::mix_own_bins(const Outbox& outbox, Pass pass, RoundSize round, SharedWeights& weights) {
  // Enters a mixed change in the owner's table, and gives what is due to the weight itself.
  const auto enter = [steps = static_cast<int64_t>(weights.steps()),
                      threshold = settings_.threshold,
                      round](const Change& change, OwnedWeight& entry) {
    const Weight due = entry.pending() + change.delta;
    const Weight passed_on = due * Weight{std::abs(due) >= threshold};
    // No step so far has had the mixed change; the shards' steps had their own.
    entry.update(change.held * round.averaging_weight - passed_on * steps, due - passed_on);
    return KeyWeight{change.key, passed_on};
  };

  pool_.run(bins_.per_rank, [&](size_t task, Worker& worker) {
    const size_t bin = first_own_bin() + task;
    const std::span<const Change> mixed = merge(bin, outbox, pass, round.shards, worker.arena);
    const std::span<KeyWeight> results = worker.arena.allocate<KeyWeight>(mixed.size());
    size_t count = 0;
    const auto enter_one = [&](const Change& change, OwnedWeight& entry) {
      results[count] = enter(change, entry);
      count += size_t{results[count].weight != 0};
      return true;
    };
    weights.owned().edit_range(bins_.range_of(bin), mixed, enter_one, work_[bin].not_entered);
    work_[bin].results.assign(results.begin(), results.begin() + static_cast<ptrdiff_t>(count));
  });

  for (BinWork& work : std::span(work_).subspan(first_own_bin(), bins_.per_rank)) {
    for (const Change& change : work.not_entered) {
      weights.owned().edit(change.key, [&](OwnedWeight& entry) {
        const KeyWeight result = enter(change, entry);
        if (result.weight != 0) work.results.push_back(result);
        return true;
      });
    }
    work.not_entered.clear();
  }
}

uint64_t Mixer::share_results(SharedWeights& weights) {
  own_results_.clear();
  for (const BinWork& work : std::span(work_).subspan(first_own_bin(), bins_.per_rank)) {
    own_results_.insert(own_results_.end(), work.results.begin(), work.results.end());
  }
  const auto apply_own_bins = [&] {
    pool_.run(bins_.per_rank, [&](size_t task, Worker& /*worker*/) {
      const size_t bin = first_own_bin() + task;
      apply(bin, work_[bin].results, weights.table());
    });
  };
  uint64_t keys = weights.owned().size();
  ranks_.exchange(
      {Cargo(std::span<const KeyWeight>(own_results_), other_results_).except_for(ranks_.rank())},
      {&keys, 1}, apply_own_bins);
  pool_.run(other_bins(), [&](size_t task, Worker& /*worker*/) {
    const size_t bin = other_bin(task);
    apply(bin, items_in_bin<KeyWeight>(other_results_, bins_, bin), weights.table());
  });
  return keys;
}

void Mixer::apply(size_t bin, std::span<const KeyWeight> results, WeightTable& table) {
  const Stopwatch watch;
  table.add_range(bins_.range_of(bin), results, work_[bin].not_applied);
  work_[bin].apply_seconds += watch.seconds();
}

}  // namespace arcmix
