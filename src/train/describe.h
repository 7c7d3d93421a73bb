// From what the training data holds to the description of a model for it.
#pragma once

#include "model/model_file.h"
#include "train/options.h"

namespace arcmix {

/// Gives `options` the stages and preset of the model of `--init-model`. Throws if they ask for
/// others.
void inherit_options(const Description& earlier, TrainOptions& options);

/// `own_templates` come from `--features`. `earlier` is the model of `--init-model`, whose
/// templates, columns and numbering of labels and tags carry over.
Description describe_model(const TrainOptions& options, const CorpusSummary& corpus,
                           const std::optional<TemplateSet>& own_templates,
                           const Description* earlier);

/// For each of a corpus's analyses and labels, its index in a model's lists.
struct IdMap {
  /// Throws if the model lacks any.
  IdMap(const CorpusSummary& corpus, const Description& model);

  std::vector<uint16_t> analyses;
  std::vector<uint16_t> labels;
};

}  // namespace arcmix
