#include "train/shared_weights.h"

#include "base/hash.h"
#include "base/stopwatch.h"

namespace arcmix {
namespace {

size_t table_capacity(SharedWeights::Limits limits) {
  return limits.max_weights + limits.incoming + limits.borrowed;
}

/// A rank's share of the keys at three quarters full, with room for its luck in the draw.
size_t ledger_slots(SharedWeights::Limits limits, uint32_t ranks) {
  return (limits.max_weights + limits.incoming) / ranks * 4 / 3 + 16384;
}

/// A key's claim to stay. Any weight comes before any change that is only pending.
Weight standing(Weight weight, History history) {
  return weight != 0 ? History::kPendingLimit + std::abs(weight) : history.pending();
}

/// Chooses about the largest so many weights of all ranks, from a histogram of their sizes.
class Selection {
 public:
  /// `seed` must be new each time: the survivors of one draw would otherwise win every later one.
  explicit Selection(uint64_t seed) : seed_(seed) {}
  void count(Weight weight) { ++histogram_[size_of(weight)]; }

  void keep_largest(uint64_t most, Cluster& cluster) {
    cluster.sum(histogram_);
    for (threshold_ = histogram_.size() - 1; threshold_ > 0; --threshold_) {
      if (histogram_[threshold_] > most) break;
      most -= histogram_[threshold_];
    }
    tie_limit_ = threshold_ == 0 ? 0 : (most << 32) / histogram_[threshold_];
  }

  /// Ties go by a hash of the key: by the key itself, the survivors would crowd one end of the
  /// ordered tables. Zero is never kept.
  bool keeps(Key key, Weight weight) const {
    const size_t size = size_of(weight);
    return size > threshold_ || (size == threshold_ && hash_number(key, seed_) >> 32 < tie_limit_);
  }

 private:
  static constexpr Weight kLargestSize = 8191;
  static size_t size_of(Weight weight) { return std::min(std::abs(weight), kLargestSize); }

  std::vector<uint64_t> histogram_ = std::vector<uint64_t>(kLargestSize + 1);
  uint64_t seed_;
  size_t threshold_ = 0;
  uint64_t tie_limit_ = 0;
};

}  // namespace

SharedWeights::SharedWeights(Cluster& cluster, Limits limits)
    : cluster_(cluster),
      limits_(limits),
      table_(table_capacity(limits)),
      ledger_(ledger_slots(limits, cluster.size()), cluster.size()) {}

size_t SharedWeights::bytes_for(Limits limits, uint32_t ranks) {
  return WeightTable::bytes_for(table_capacity(limits)) +
         OrderedTable<History>::bytes_for(ledger_slots(limits, ranks));
}

void SharedWeights::clear() {
  table_.clear();
  if (ledger_.size() > 0) ledger_.clear();
  steps_ = 0;
}

void SharedWeights::restore(const Entry& entry) {
  if (entry.key == kNoKey) return;
  table_.add(entry.key, entry.weight, kMaxWeight);
  if (owner_of(entry.key) == cluster_.rank()) ledger_.at(entry.key) = entry.history;
}

uint64_t SharedWeights::count() {
  uint64_t count = ledger_.size();
  cluster_.sum({&count, 1});
  return count;
}

uint64_t SharedWeights::enforce_cap(double* repeated_seconds) {
  const uint64_t before = count();
  if (before <= limits_.max_weights) return 0;
  const uint64_t room = limits_.max_weights - limits_.max_weights / 5;
  const bool weights_go = table_.size() > room;
  Selection selection(hash_number(before, steps_));
  ledger_.for_each(
      [&](Key key, History history) { selection.count(standing(table_.find(key), history)); });
  selection.keep_largest(weights_go ? limits_.max_weights * 7 / 10 : room, cluster_);
  ledger_.erase_if([&](Key key, History history) {
    return !selection.keeps(key, standing(table_.find(key), history));
  });
  const Stopwatch watch;
  if (weights_go)
    table_.erase_if(
        [&](Key key, Weight weight) { return !selection.keeps(key, standing(weight, {})); });
  if (repeated_seconds != nullptr) *repeated_seconds += watch.seconds();
  return before - count();
}

PackedWeights SharedWeights::snapshot(bool averaged, uint64_t most, int16_t largest_value) {
  const auto for_each_own = [&](auto visit) {
    const auto steps = static_cast<int64_t>(std::max<uint64_t>(steps_, 1));
    ledger_.for_each([&](Key key, History history) {
      const int64_t weight =
          table_.find(key) + (averaged ? divide_rounded(history.surplus(), steps) : 0);
      visit(key, static_cast<Weight>(std::clamp<int64_t>(weight, -kMaxWeight, kMaxWeight)));
    });
  };
  Selection selection(hash_number(most, steps_));
  uint64_t largest = 0;
  for_each_own([&](Key /*key*/, Weight weight) {
    selection.count(weight);
    largest = std::max<uint64_t>(largest, std::abs(weight));
  });
  selection.keep_largest(most, cluster_);
  cluster_.max({&largest, 1});

  const uint64_t capacity = largest_snapshot(most);
  PackedWeights own(static_cast<Weight>(largest), largest_value, capacity);
  for_each_own([&](Key key, Weight weight) {
    if (selection.keeps(key, weight)) own.append({key, weight});
  });
  PackedWeights all(static_cast<Weight>(largest), largest_value, capacity);
  cluster_.relay<KeyWeight>([&](auto emit) { own.for_each(emit); },
                            [&](KeyWeight entry) { all.append(entry); });
  return all;
}

void SharedWeights::for_each_entry(const std::function<void(const Entry&)>& visit) {
  cluster_.relay<Entry>(
      [&](auto emit) {
        ledger_.for_each([&](Key key, History history) { emit({key, table_.find(key), history}); });
      },
      visit);
}

}  // namespace arcmix
