// A model as its file holds it.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "corpus/summary.h"
#include "decode/candidates.h"
#include "features/templates.h"
#include "model/arc_lengths.h"
#include "weights/packed_weights.h"

namespace arcmix {

/// In the order in which they are trained.
enum class Stage : uint8_t { kTagger, kLabeller, kPruner, kParser };
constexpr std::array<std::string_view, 4> kStageNames{"tagger", "labeller", "pruner", "parser"};
constexpr std::array kStages{Stage::kTagger, Stage::kLabeller, Stage::kPruner, Stage::kParser};

/// Names with their values, in a fixed order.
using Settings = std::vector<std::pair<std::string, std::string>>;

void write_list(ArchiveWriter& out, const Settings& settings);
void read_list(ArchiveReader& in, Settings& settings);

/// Whether a stage has a row of weights for each feature, with a weight for each class.
constexpr bool chooses_classes(Stage stage) {
  return stage == Stage::kTagger || stage == Stage::kLabeller;
}

/// The most components that a tagger scores; see TagSet.
constexpr size_t kMaxTagComponents = 256;

/// Everything but the weights. It holds all that gives them their meaning, so that a model does not
/// depend on the defaults of the program that runs it; and no time, path, rank count or budget.
struct Description {
  bool has(Stage stage) const;

  /// The scores in a row of the tagger's or the labeller's weights; 1 for the other stages.
  size_t row_size(Stage stage) const;

  void write(ArchiveWriter& out) const;
  /// `name` is the file's, for messages.
  static Description read(ArchiveReader& in, const std::string& name);

  Scheme scheme;
  TemplateSet templates;
  bool crossing = false;      // Whether words are re-attached after projective decoding.
  uint32_t piece_length = 1;  // A longer sentence is parsed in pieces.
  Beam beam{1, 0};
  std::vector<uint8_t> longest_arcs = std::vector(ArcLengths::kSlots, ArcLengths::kAnyLength);
  std::vector<Analysis> analyses;
  std::vector<std::string> tag_components;
  std::vector<Label> labels;
  Settings training;  // For `arcmix info` alone, like the scores.
  Settings scores;
};

struct ModelData {
  Description description;
  std::array<PackedWeights, kStages.size()> weights;
  uint64_t checksum;
};

using StageWeights = std::array<const PackedWeights*, kStages.size()>;

/// Atomically.
void save_model(const Description& description, const StageWeights& weights,
                const std::string& path);
ModelData load_model(const File& file);

}  // namespace arcmix
