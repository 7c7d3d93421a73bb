#include "train/budget.h"

#include <cmath>

#include "base/byte_size.h"
#include "model/pipeline.h"
#include "train/mixer.h"

namespace arcmix {
namespace {

/// What the program, its libraries and MPI are taken to need when the cap on weights is worked out,
/// which may not depend on a measurement.
constexpr uint64_t kProgramAllowance = 36 * kMebibyte;

/// What a table takes on average beyond its size, being made of whole huge pages.
constexpr uint64_t kPageRounding = kMebibyte;

constexpr uint64_t kLargestDefaultCap = uint64_t{1} << 24;
constexpr uint64_t kSmallestDefaultCap = uint64_t{1} << 16;

/// Exact on every machine, since IEEE square roots are correctly rounded.
uint64_t square_root(uint64_t value) {
  return static_cast<uint64_t>(std::sqrt(static_cast<double>(value)));
}

/// For small buffers, and for the rare sentence that outgrows the arena.
uint64_t with_reserve(uint64_t bytes) { return bytes + bytes / 50 + 2 * kMebibyte; }

}  // namespace

std::string Plan::text(const MemoryLimit& limit) const {
  const auto line = [](std::string_view name, uint64_t bytes, std::string_view note) {
    return fmt::format("\n  {:<17}{:>11}  {}", name, format_bytes(bytes), note);
  };
  return "memory plan for each rank:" + line("program", program, "with its libraries and MPI") +
         line("corpus", corpus, "the sentences themselves stream from disk") +
         line("weights", weights, fmt::format("at most {} (--max-weights)", limits.max_weights)) +
         line("exchange buffers", exchange, "for the changes of one round") +
         line("arena", arena, "for the longest sentence") +
         line("total", total(),
              fmt::format("of {} allowed ({})", format_bytes(limit.bytes), limit.source));
}

Planner::Planner(const TrainOptions& options, const CorpusSummary& corpus, uint64_t longest_dev,
                 const Description& model, const Schedule& schedule)
    : options_(options),
      corpus_(corpus),
      longest_dev_(longest_dev),
      model_(model),
      schedule_(schedule) {}

uint64_t Planner::default_max_weights() const {
  const uint64_t words = corpus_.words_up_to(options_.max_length);
  const uint64_t most =
      std::clamp(4 * words + 10000 * square_root(words), kSmallestDefaultCap, kLargestDefaultCap);
  return options_.memory ? largest_cap(most, 1, kProgramAllowance, *options_.memory) : most;
}

uint64_t Planner::largest_cap(uint64_t most, uint32_t ranks, uint64_t program_bytes,
                              uint64_t memory) const {
  const auto fits = [&](uint64_t cap) {
    return with_reserve(plan(cap, ranks, program_bytes).total()) <= memory;
  };
  while (most > kSmallestDefaultCap && !fits(most)) most -= most / 64;
  return std::max(most, kSmallestDefaultCap);
}

Plan Planner::plan(uint64_t max_weights, uint32_t ranks, uint64_t program_bytes) const {
  const size_t quota = shard_quota(max_weights);
  const size_t pass_size = std::min<uint64_t>(std::clamp<uint64_t>(max_weights / 32, 8192, 1 << 19),
                                              quota * schedule_.round_shards);
  const SharedWeights::Limits limits{max_weights, Mixer::largest_pass(pass_size), quota};
  const size_t own_shards = (schedule_.shards + ranks - 1) / ranks;
  return {limits,
          pass_size,
          program_bytes,
          own_shards * ShardOrder::bytes_for(schedule_) + model_.analyses.size() * 512,
          weight_bytes(limits, ranks),
          Outbox::bytes_for(schedule_.round_shards_on_a_rank(ranks), quota) +
              Mixer::buffer_bytes(pass_size, ranks),
          std::max<uint64_t>(sentence_bytes(), Mixer::arena_bytes(pass_size, ranks))};
}

void Planner::require_fit(const Plan& plan, const MemoryLimit& limit, uint32_t ranks) const {
  const uint64_t needed = with_reserve(plan.total());
  if (needed <= limit.bytes) return;
  std::string advice = "raise --memory";
  if (!options_.memory) {
    advice = "run fewer ranks on a node, or give --memory, which fits the weights to it";
  }
  // A mebibyte to spare, since the program's size varies from run to run.
  const uint64_t cap =
      largest_cap(plan.limits.max_weights, ranks, plan.program + kMebibyte, limit.bytes);
  if (cap > kSmallestDefaultCap) advice += fmt::format(", or give --max-weights {}", cap);
  if (plan.arena > limit.bytes / 4) advice += ", or lower --max-length";
  if (plan.exchange > limit.bytes / 4) advice += ", or lower --mix-every or --shards";
  fail("this run needs at least --memory {}M for each rank, but has {} ({}); {}",
       needed / kMebibyte + 2, format_bytes(limit.bytes), limit.source, advice);
}

bool Planner::needs_table(Stage stage) const {
  const bool feeds_parser = stage == Stage::kTagger || stage == Stage::kPruner;
  return model_.has(stage) && (longest_dev_ > 0 || (feeds_parser && model_.has(Stage::kParser)));
}

/// The distinct weights that a shard changes grow more slowly than the words that it sees.
size_t Planner::shard_quota(uint64_t max_weights) const {
  const uint64_t mean_length = corpus_.words_up_to(options_.max_length) / corpus_.sentences + 1;
  const uint64_t words = schedule_.round_steps * mean_length;
  return std::min(16384 + 1024 * square_root(words) + 16 * words,
                  std::max<uint64_t>(max_weights, 4096));
}

uint64_t Planner::weight_bytes(SharedWeights::Limits limits, uint32_t ranks) const {
  uint64_t bytes = SharedWeights::bytes_for(limits, ranks) + 2 * kPageRounding;
  uint64_t dense_rows = DenseRows::bytes_for(limits.max_weights);
  uint64_t largest = 0;
  for (const Course& course : plan_courses(model_, options_, corpus_.words)) {
    const uint64_t saved =
        SharedWeights::largest_snapshot(saved_weights(course.stage, limits.max_weights, options_));
    largest = std::max<uint64_t>(largest, PackedWeights::bytes_for(saved));
    bytes += PackedWeights::bytes_for(saved);
    // Dense rows are gone before the first of these weights are kept.
    if (!chooses_classes(course.stage))
      dense_rows -= std::min<uint64_t>(dense_rows, PackedWeights::bytes_for(saved));
    if (course.fold || !needs_table(course.stage)) continue;
    bytes += chooses_classes(course.stage) ? FrozenRows::bytes_for(saved)
                                           : FrozenWeights::bytes_for(saved);
  }
  // While a snapshot is gathered: this rank's part of it and, beside the best so far, all of it.
  return bytes + dense_rows + largest / ranks + (longest_dev_ > 0 ? largest : 0);
}

uint64_t Planner::sentence_bytes() const {
  const uint64_t length = std::max<uint64_t>(corpus_.longest_up_to(options_.max_length),
                                             std::min<uint64_t>(longest_dev_, model_.piece_length));
  return Pipeline::scratch_bytes(length) + 2048 * longest_dev_;
}

}  // namespace arcmix
