// How the pruner learns, and the heads that it or the LSTM leaves for the parser to learn from.
#pragma once

#include "learn/recipe.h"
#include "learn/walk.h"
#include "model/pipeline.h"
#include "stages/pruner/pruner.h"

namespace arcmix {

Beam widest(Beam one, Beam other);

/// The tokens' heads as a decoder has them. A missing one is kAnyHead.
Tree tree_of(std::span<const Token> tokens, Arena& arena);

/// The pruner's best tree around the heads that the tokens have, of which at most one is 0. It
/// lacks those that cross, unless the model's arcs may.
Tree guess_whole_tree(const Pipeline& pipeline, std::span<const Token> tokens,
                      const Encoding& encoding, Arena& arena);

/// Keeps each training sentence's candidates and target on disk. Threads may share one.
class CandidateStore {
 public:
  explicit CandidateStore(const Pipeline& pipeline);

  /// Runs the pipeline up to the pruner, and counts the heads that it keeps.
  void score_dev(const DevSentence& sentence, StageCounts& counts, Arena& arena) const;
  static std::vector<DevScore> dev_scores(const StageCounts& counts);

  void store(const Example& example, const Encoding& encoding, const StageRun& run,
             StageCounts& counts, Arena& arena);
  /// The percentage of the stored sentences' gold heads that the model's own beam kept.
  static double gold_heads_kept(const StageCounts& counts);
  void recall(Example& example, Arena& arena) const;
  SpillFile& file() { return candidates_; }

 private:
  enum Count : uint8_t { kWords, kGoldHeads, kGoldKept, kAllKept };

  Beam training_beam(const StageRun& run) const;
  ConstTree target_of(std::span<const Token> tokens, const Encoding& encoding, Arena& arena) const;

  const Pipeline& pipeline_;
  const Pruner& pruner_;
  ParserInputMaker inputs_;
  SpillFile candidates_;  // The target, and then each list of the Candidates.
};

struct PrunerGradient {
  std::span<KeyWeight> terms;  // A key may come more than once.
  size_t wrong_heads;
};

struct GradientStep {
  static GradientStep from(const Record& record);

  Weight size;
  /// Whether a word's gold head gains just what the others lose. If not, it also gains the shares
  /// that are too small to take from them, and scores drift upwards. Only a run that resumes from
  /// a checkpoint of version 1 learns that way.
  bool balanced;
};

/// A step up the log-likelihood of `gold`, worked out in integers. Its open heads teach nothing.
PrunerGradient pruner_gradient(const Pruner& pruner, bool crossing, const ParserInput& input,
                               const WeightView& weights, ConstTree gold, GradientStep step,
                               Arena& arena);

}  // namespace arcmix
