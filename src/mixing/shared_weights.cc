#include "mixing/shared_weights.h"

#include "base/resources.h"
#include "mixing/selection.h"

namespace arcmix {
namespace {

/// The cap is enforced after each pass of mixing.
size_t most_keys(const MixingSettings& settings) {
  return settings.max_weights + with_room_for_noise(settings.pass_size);
}

/// A rank's share of the keys at three quarters full, with room for its luck in the draw.
size_t owned_slots(const MixingSettings& settings, uint32_t ranks) {
  constexpr size_t kRoomForLuck = 16384;
  return most_keys(settings) / ranks * 4 / 3 + kRoomForLuck;
}

/// A key's claim to stay. Any weight comes before any change that is only pending.
Weight merit(Weight weight, OwnedWeight entry) {
  return weight != 0 ? OwnedWeight::kPendingLimit + std::abs(weight) : entry.pending();
}

struct Sizes {
  Selection::Histogram histogram = Selection::empty_histogram();
  uint64_t largest = 0;
};

/// A collective. The sizes of `value_of(key, entry)` over all ranks' owners' tables.
template <class ValueOf>
Sizes measure(const OrderedTable<OwnedWeight>& owned, ThreadPool& pool, Communicator& ranks,
              ValueOf value_of) {
  Sizes all;
  std::vector<Selection::Histogram> by_thread(pool.size());
  std::vector<Weight> largest_in(pool.slices());
  pool.run(pool.slices(), [&](size_t slice, Worker& worker) {
    Selection::Histogram& histogram = by_thread[worker.number];
    histogram.resize(all.histogram.size());
    Weight largest = 0;
    owned.for_each_in_slice(slice, pool.slices(), [&](Key key, OwnedWeight entry) {
      const Weight value = value_of(key, entry);
      ++histogram[Selection::size_of(value)];
      largest = std::max(largest, std::abs(value));
    });
    largest_in[slice] = largest;
  });
  for (const Selection::Histogram& own : by_thread) {
    for (size_t size = 0; size < own.size(); ++size) all.histogram[size] += own[size];
  }
  // Each rank's largest has a place of its own after the sizes, which saves a trip.
  const size_t sizes = all.histogram.size();
  all.histogram.resize(sizes + ranks.size());
  all.histogram[sizes + ranks.rank()] = std::ranges::max(largest_in);
  ranks.sum(all.histogram);
  all.largest = std::ranges::max(std::span(all.histogram).subspan(sizes));
  all.histogram.resize(sizes);
  return all;
}

}  // namespace

SharedWeights::SharedWeights(Communicator& ranks, ThreadPool& pool, const MixingSettings& settings)
    : ranks_(ranks),
      pool_(pool),
      settings_(settings),
      table_(most_keys(settings), &pool),
      owned_(owned_slots(settings, ranks.size()), ranks.size(), &pool) {}

size_t SharedWeights::bytes_for(const MixingSettings& settings, uint32_t ranks) {
  return Pages::resident_for(WeightTable::bytes_for(most_keys(settings))) +
         Pages::resident_for(OrderedTable<OwnedWeight>::bytes_for(owned_slots(settings, ranks)));
}

void SharedWeights::clear() {
  if (steps_ == 0 && table_.size() == 0) return;
  owned_.clear(&pool_);
  table_.clear(&pool_);
  steps_ = 0;
}

void SharedWeights::restore(const LiveWeight& live) {
  if (live.key == kNoKey) return;
  table_.add(live.key, live.weight);
  if (part_of_key(live.key, ranks_.size()) != ranks_.rank()) return;
  owned_.edit(live.key, [&](OwnedWeight& entry) {
    entry = live.entry;
    return true;
  });
}

uint64_t SharedWeights::start_from(std::span<const PackedWeights* const> all,
                                   size_t earlier_row_size, size_t row_size) {
  uint64_t dropped = 0;
  for (const PackedWeights* earlier : all) {
    // They are chosen beforehand: in order of key, any excess would crowd the tables' low end.
    Selection::Histogram histogram = Selection::empty_histogram();
    earlier->for_each([&](KeyWeight old) { ++histogram[Selection::size_of(old.weight)]; });
    const Selection selection(histogram, settings_.max_weights / all.size(), earlier->size());
    earlier->for_each([&](KeyWeight old) {
      if (selection.keeps(old.key, old.weight)) {
        const auto share = static_cast<Weight>(divide_rounded(old.weight, std::ssize(all)));
        restore({class_key(old.key, old.key % earlier_row_size, row_size), share, {}});
      } else {
        ++dropped;
      }
    });
  }
  return dropped + enforce_cap(count());
}

uint64_t SharedWeights::count() {
  uint64_t count = owned_.size();
  ranks_.sum({&count, 1});
  return count;
}

uint64_t SharedWeights::enforce_cap(uint64_t counted, double* repeated_seconds) {
  const uint64_t cap = settings_.max_weights;
  if (counted <= cap) return 0;
  const uint64_t room = cap - cap / 5;
  const bool weights_go = table_.size() > room;
  const auto claim = [&](Key key, OwnedWeight entry) { return merit(table_.find(key), entry); };
  const Selection selection(measure(owned_, pool_, ranks_, claim).histogram,
                            weights_go ? cap * 7 / 10 : room, hash_number(counted, steps_));
  owned_.erase_if(
      pool_, [&](Key key, OwnedWeight entry) { return !selection.keeps(key, claim(key, entry)); });
  if (weights_go) {
    const Stopwatch watch;
    table_.erase_if(
        pool_, [&](Key key, Weight weight) { return !selection.keeps(key, merit(weight, {})); });
    if (repeated_seconds != nullptr) *repeated_seconds += watch.seconds();
  }
  return counted - count();
}

PackedWeights SharedWeights::snapshot(bool averaged, uint64_t most, int16_t largest_value) {
  const auto steps = static_cast<int64_t>(std::max<uint64_t>(steps_, 1));
  const auto weight_of = [&](Key key, OwnedWeight entry) {
    const int64_t weight =
        table_.find(key) + (averaged ? divide_rounded(entry.correction(), steps) : 0);
    return static_cast<Weight>(std::clamp<int64_t>(weight, -kMaxWeight, kMaxWeight));
  };
  const Sizes sizes = measure(owned_, pool_, ranks_, weight_of);
  const Selection selection(sizes.histogram, most, hash_number(most, steps_));
  const auto with_room_for = [&](uint64_t count) {
    return PackedWeights(static_cast<Weight>(sizes.largest), largest_value, count);
  };

  std::vector<PackedWeights> own(pool_.slices());
  pool_.run(own.size(), [&](size_t slice, Worker& /*worker*/) {
    PackedWeights kept = with_room_for(with_room_for_noise(most / ranks_.size() / own.size()));
    owned_.for_each_in_slice(slice, own.size(), [&](Key key, OwnedWeight entry) {
      const Weight weight = weight_of(key, entry);
      if (selection.keeps(key, weight)) kept.append({key, weight});
    });
    own[slice] = std::move(kept);
  });
  size_t count = 0;
  for (const PackedWeights& kept : own) count += kept.size();
  PackedWeights joined = with_room_for(count);
  for (PackedWeights& kept : own) joined.append(std::exchange(kept, {}));
  return joined.gathered([&](auto... lists) {
    ranks_.exchange({Cargo(std::span(get<0>(lists)), get<1>(lists))...}, {}, {});
  });
}

void SharedWeights::for_each_weight(const std::function<void(const LiveWeight&)>& visit) {
  ranks_.relay<LiveWeight>(
      [&](auto emit) {
        owned_.for_each([&](Key key, OwnedWeight entry) { emit({key, table_.find(key), entry}); });
      },
      visit, Communicator::Receivers::kFirst);
}

}  // namespace arcmix
