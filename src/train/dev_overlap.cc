#include "train/dev_overlap.h"

#include "base/hash.h"
#include "train/walk.h"

namespace arcmix {
namespace {

constexpr uint64_t kDevSample = 256;

/// Shorter sentences recur by chance.
constexpr size_t kFewestTellingWords = 5;

/// 0 for a sentence that would show nothing.
uint64_t hash_forms(std::span<const Token> tokens) {
  const auto is_withheld = [](const Token& token) { return token.form == "_"; };
  if (tokens.size() < kFewestTellingWords || std::ranges::all_of(tokens, is_withheld)) return 0;
  uint64_t hash = 0;
  for (const Token& token : tokens) hash = hash64(token.form, hash);
  return hash;
}

/// Sorted, and the same on every rank.
std::vector<uint64_t> sample_dev(const EncodedCorpus& dev, Communicator& ranks) {
  const uint64_t sentences = dev.summary().sentences;
  std::vector<uint64_t> hashes(std::min(sentences, kDevSample));
  ranks.together([&] {
    Arena arena(kWalkArenaBytes);
    for (size_t i = 0; i < hashes.size(); ++i) {
      const Arena::Scope scope(arena);
      const uint64_t position = i * sentences / hashes.size();
      if (owns_dev_sentence(position, ranks))
        hashes[i] = hash_forms(dev.read(position, arena).tokens);
    }
  });
  ranks.sum(hashes);
  std::erase(hashes, 0);
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

}  // namespace

void check_dev_overlap(const TrainingInputs& inputs, const TrainOptions& options,
                       Communicator& ranks, Progress& progress) {
  const std::vector<uint64_t> sample = sample_dev(*inputs.dev, ranks);
  if (sample.empty()) return;
  std::vector<uint64_t> found(sample.size());
  const auto look = [&](uint64_t position, Worker& worker) {
    if (!owns_training_sentence(position, options.shards, ranks)) return;
    const uint64_t hash = hash_forms(inputs.train->read(position, worker.arena).tokens);
    const auto place = std::ranges::lower_bound(sample, hash);
    if (place != sample.end() && *place == hash) found[place - sample.begin()] = 1;
  };
  ranks.together([&] {
    ThreadPool alone(1, kWalkArenaBytes);
    walk_sentences(inputs.train->summary().sentences, "compared", progress, alone, look);
  });
  ranks.max(found);
  const auto shared = static_cast<size_t>(std::ranges::count(found, 1));
  if (4 * shared <= sample.size()) return;
  progress.warn(fmt::format(
      "{}: the training data holds about {}% of these dev sentences, so the dev scores will be too "
      "high; leave them out of --train",
      options.dev.front(), 100 * shared / sample.size()));
}

}  // namespace arcmix
