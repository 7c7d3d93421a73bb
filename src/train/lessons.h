#pragma once

#include "base/spill_file.h"
#include "model/pipeline.h"
#include "train/describe.h"
#include "train/job.h"

namespace arcmix {

/// What one sentence teaches.
struct Lesson {
  std::span<const KeyWeight> update;
  uint64_t words = 0;
  uint64_t errors = 0;
};

/// The one place that knows how the stages differ in training: it turns a sentence of this rank's
/// into an update, and remembers on disk what one stage hands to the next.
class Lessons {
 public:
  Lessons(const Job& job, const Pipeline& pipeline);

  /// `draw` is a random number that picks the hidden features.
  Lesson study(const Course& course, uint64_t position, uint32_t draw, const WeightTable& weights,
               Arena& arena) const;

  /// Runs a finished course, whose weights are in the pipeline, over this rank's sentences: a
  /// fold's tagger gives the tags that later stages learn from, and the pruner gives the
  /// candidates.
  void hand_on(const Course& course, Arena& arena);
  static bool hands_on(const Course& course) {
    return course.fold || course.stage == Stage::kPruner;
  }

 private:
  /// Nothing for a sentence that is too long. Ids are the model's; a tree has one root.
  std::optional<EncodedSentence> read(uint64_t position, Stage stage, Arena& arena) const;
  Findings find_mistakes(Stage stage, uint64_t position, const EncodedSentence& sentence,
                         const WeightTable& weights, const Handicap& handicap, Arena& arena) const;
  void store_candidates(uint64_t position, std::span<const Token> tokens, Arena& arena);

  const Job& job_;
  const Pipeline& pipeline_;
  IdMap ids_;
  SpillFile tags_;
  SpillFile candidates_;  // The tree to learn, then where each word's arcs start, then their heads.
};

}  // namespace arcmix
