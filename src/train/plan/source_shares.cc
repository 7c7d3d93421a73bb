#include "train/plan/source_shares.h"

#include <cmath>

namespace arcmix {

Draws share_out(const Workload& work, uint32_t epochs, uint64_t most_words) {
  // A source of up to this size comes whole in every epoch. Past it, the words that are drawn grow
  // with the root of its size, until they are a single pass.
  constexpr double kWordsForAllEpochs = 200'000;
  // Of a small treebank in an epoch. A model that sees it more often learns it by heart, and
  // learns less from the other source.
  constexpr uint64_t kMostRepeats = 2;
  const uint64_t words = work.also->words;
  // IEEE square roots are correctly rounded, so this is the same on every machine.
  const auto in_each =
      static_cast<uint64_t>(std::sqrt(kWordsForAllEpochs * static_cast<double>(words)));
  const uint64_t drawn = std::min(std::clamp(epochs * in_each, words, epochs * words), most_words);
  const auto sentences = static_cast<uint64_t>(__uint128_t{work.also->sentences} * drawn / words);

  Draws draws{};
  draws.also = (sentences + epochs - 1) / epochs;
  draws.train =
      std::clamp(draws.also * 2 / 5, work.train.sentences, kMostRepeats * work.train.sentences);
  // Last epochs that lean to a small treebank would undo what the other source taught.
  draws.lean = work.is_small() ? 0 : std::min(draws.train, draws.also);
  return draws;
}

std::string describe_shares(const Workload& work, const StageRun& run, uint32_t epochs) {
  if (!run.draws) return fmt::format("the {} learns from ⟦--train⟧ alone", run.name());
  const auto passes = [&](uint64_t drawn, const CorpusSummary& source) {
    return static_cast<double>(drawn * epochs) / static_cast<double>(source.sentences);
  };
  return fmt::format(
      "the {} draws {} sentences of ⟦--train⟧ and {} of ⟦--also⟧ in an epoch, which makes {:.1f} "
      "and {:.1f} passes",
      run.name(), run.draws->train, run.draws->also, passes(run.draws->train, work.train),
      passes(run.draws->also, *work.also));
}

}  // namespace arcmix
