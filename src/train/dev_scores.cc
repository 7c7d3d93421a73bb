#include "train/dev_scores.h"

#include <cmath>

#include "pipeline/model_input.h"
#include "train/inputs.h"
#include "train/walk.h"

namespace arcmix {

DevResult score_on_dev(const EncodedCorpus& dev, const ModelSpec& model, const StageTrainer& stage,
                       Communicator& ranks, ThreadPool& pool, Progress& progress) {
  const Format format = dev.summary().format;
  const auto score = [&](uint64_t position, StageCounts& counts, Arena& arena) {
    if (!owns_dev_sentence(position, ranks)) return;
    const EncodedSentence sentence = dev.read(position, arena);
    stage.score_dev_text(sentence, counts, arena);
    const std::span<Token> gold = sentence.tokens;
    offer_tags(model, {}, format, gold);
    const std::span<Token> tokens = arena.allocate<Token>(gold.size());
    std::ranges::copy(gold, tokens.begin());
    stage.score_dev(gold, tokens, usual_convention(format), counts, arena);
  };
  return stage.dev_result(
      count_over_sentences(dev.summary().sentences, "scored", progress, pool, ranks, score));
}

Record record_of(const DevResult& result) {
  Record record;
  for (const DevScore& score : result.scores) {
    record.set(score.name, std::nearbyint(score.value * 100) / 100);
  }
  return record;
}

}  // namespace arcmix
