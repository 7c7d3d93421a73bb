// Which shard has which sentence, and when it sees it. Nothing here depends on the ranks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace arcmix {

/// Deals sentences to shards by their position in the corpus, so that it can be done while the
/// corpus is read: singly at first, then in runs, which let a rank read its part of a large file
/// without touching the rest. Checkpoints rely on this, and on ShardOrder, staying as they are.
class Sharding {
 public:
  explicit Sharding(uint32_t shards) : shards_(shards) {}

  uint32_t shard_of(uint64_t position) const;
  /// The position of a shard's sentence number `index`. It rises with `index`.
  uint64_t position_of(uint32_t shard, uint64_t index) const;
  /// The other way round.
  uint64_t index_of(uint64_t position) const;
  uint64_t size_of(uint32_t shard, uint64_t sentences) const;

 private:
  static constexpr uint64_t kDealtSingly = 1024;
  static constexpr uint64_t kRun = 32;

  uint64_t shards_;
};

/// The shape of an epoch. Every shard takes the same number of steps; a step has a sentence or, to
/// make shards of unequal size come out even, none.
struct Schedule {
  /// Rounds have at most `round_length` sentences, and as many for each of their shards.
  static Schedule of(uint64_t sentences, uint32_t shards, uint64_t round_length);

  Sharding sharding() const { return Sharding(dealt_shards); }
  uint64_t round_length() const { return round_steps * round_shards; }
  uint64_t steps() const { return blocks * block_steps; }
  uint64_t teams() const { return (shards + round_shards - 1) / round_shards; }
  uint64_t rounds() const { return teams() * ((steps() + round_steps - 1) / round_steps); }

  size_t round_shards_on_a_rank(uint32_t ranks) const { return (round_shards + ranks - 1) / ranks; }

  /// Some shards, each taking the same run of steps.
  struct Round {
    uint32_t first_shard, shards;
    uint64_t first_step, steps;
  };
  Round round(uint64_t number) const;

  uint64_t sentences;
  uint32_t dealt_shards;
  uint32_t shards;  // Those of them with any sentence.
  uint64_t blocks;  // Shuffling moves whole blocks, and sentences within a block.
  uint64_t block_steps;
  uint64_t round_steps;
  uint32_t round_shards;  // All, unless a round has fewer sentences; then they take turns in teams.
};

/// One shard's sentences in the order of one epoch, holding only a block of them at a time.
///
/// Each block is sorted by roughly its sentences' lengths and then shuffled in the same way on all
/// shards. So the shards of a round have sentences of like length, and no rank waits long.
class ShardOrder {
 public:
  using LengthOf = std::function<uint32_t(uint64_t position)>;

  ShardOrder(const Schedule& schedule, uint32_t shard, uint64_t seed, LengthOf length_of);

  static size_t bytes_for(const Schedule& schedule);

  /// `epoch` is any number that is different for each pass over the data.
  void start_epoch(uint64_t epoch);
  std::optional<uint64_t> position_at(uint64_t step);

 private:
  void load_block(uint64_t visit);

  const Schedule& schedule_;
  uint32_t shard_;
  uint64_t seed_;
  LengthOf length_of_;
  uint64_t epoch_ = 0;
  std::vector<uint32_t> block_order_;
  std::optional<uint64_t> loaded_;
  std::vector<std::pair<uint64_t, uint64_t>> block_;  // A key to sort by, and a position.
};

}  // namespace arcmix
