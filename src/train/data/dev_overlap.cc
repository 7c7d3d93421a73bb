#include "train/data/dev_overlap.h"

#include "base/hash.h"
#include "doc/tree.h"
#include "learn/walk.h"

namespace arcmix {
namespace {

constexpr uint64_t kDevSample = 256;

/// Shorter sentences recur by chance.
constexpr size_t kFewestTellingWords = 5;

/// 0 for a sentence that is too short.
uint64_t hash_forms(std::span<const Row> tokens, size_t fewest_words) {
  if (tokens.size() < fewest_words) return 0;
  uint64_t hash = 0;
  for (const Row& token : tokens) hash = hash64(token.form, hash);
  return hash;
}

/// Sorted, and the same on every rank.
std::vector<uint64_t> sample_dev(const EncodedCorpus& dev, size_t fewest_words,
                                 Communicator& ranks) {
  const uint64_t sentences = dev.summary().sentences;
  std::vector<uint64_t> hashes(std::min(sentences, kDevSample));
  ranks.together([&] {
    Arena arena(kWalkArenaBytes);
    for (size_t i = 0; i < hashes.size(); ++i) {
      const Arena::Scope scope(arena);
      const uint64_t position = i * sentences / hashes.size();
      if (owns_dev_sentence(position, ranks))
        hashes[i] = hash_forms(dev.read(position, arena).tokens, fewest_words);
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
  const CorpusSummary& dev = inputs.dev->summary();
  const bool is_telling = 2 * dev.sentences_up_to(kFewestTellingWords - 1) < dev.sentences;
  const size_t fewest_words = is_telling ? kFewestTellingWords : 1;
  const std::vector<uint64_t> sample = sample_dev(*inputs.dev, fewest_words, ranks);
  if (sample.empty()) return;
  std::vector<uint64_t> found(sample.size());
  const auto look = [&](uint64_t position, Worker& worker) {
    if (!owns_training_sentence(position, options.shards, ranks)) return;
    const std::span<const Row> tokens = inputs.train->read(position, worker.arena).tokens;
    if (!options.tagger_only && count_heads(tokens) == 0) return;  // It gives no answer away.
    const uint64_t hash = hash_forms(tokens, fewest_words);
    const auto place = std::ranges::lower_bound(sample, hash);
    if (place != sample.end() && *place == hash) found[place - sample.begin()] = 1;
  };
  ranks.together([&] {
    ThreadPool alone(1, kWalkArenaBytes);
    walk_sentences(inputs.train->summary().sentences, "compared", progress, alone, look);
  });
  ranks.max(found);
  const auto shared = static_cast<size_t>(std::ranges::count(found, 1));
  if (is_telling ? 4 * shared <= sample.size() : shared < sample.size()) return;
  const std::string message = fmt::format(
      "{}: the training data holds about {}% of these dev sentences, so the dev scores and the "
      "model's confidence would be too high; leave them out of ⟦--train⟧, or give other dev data",
      options.dev.front(), 100 * shared / sample.size());
  ranks.together([&] {
    if (2 * shared > sample.size()) throw Error(message);
  });
  progress.warn(message);
}

}  // namespace arcmix
