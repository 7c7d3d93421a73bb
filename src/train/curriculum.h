// The stages of a run and their settings, all chosen on dev data. docs/architecture.md says how.
#pragma once

#include <vector>

#include "model/model_file.h"
#include "train/options.h"

namespace arcmix {

/// The training of one set of weights, from start to end.
struct Course {
  Stage stage;
  uint32_t epochs;
  /// A tagger that leaves out this fold of the data, so as to tag it for the later stages.
  std::optional<uint32_t> fold;
  /// In percent, the features and the words' forms that each step does not see.
  uint32_t hidden_features;
  uint32_t hidden_forms;
};

constexpr uint32_t kFolds = 4;

/// Folds take whole runs of sentences, since neighbours share rare words that new text will not.
uint32_t fold_of(uint64_t position, uint64_t sentences);

/// In order. The labeller comes before the parser, so that each parser epoch has a whole model.
std::vector<Course> plan_courses(const Description& model, const TrainOptions& options,
                                 uint64_t words);

/// How many times each step of an epoch (from 0) counts in the average. Later steps count more, so
/// that the poor weights of the first epochs do not take many more epochs to fade.
uint32_t emphasis_of(uint64_t epoch, Stage stage, Learner learner, uint64_t sentences);

/// How much change a weight gathers before it moves; see Mixer. It grows with the corpus, as the
/// chances to gather it do, up to two or three passive-aggressive steps.
Weight mixing_threshold(Learner learner, uint64_t words);

/// Third-order parts gain little on a large corpus, so `standard` has them only on a small one.
TemplateSet default_templates(Preset preset, uint64_t words);

Beam choose_beam(Preset preset);

/// The most weights that a stage keeps in the model.
uint64_t saved_weights(Stage stage, uint64_t max_weights, const TrainOptions& options);

}  // namespace arcmix
