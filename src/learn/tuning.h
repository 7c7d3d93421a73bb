// Every setting of training that follows the stage, the preset or the size of the data. All were
// chosen on dev data. Models and checkpoints store the results, so a change affects only new runs.
#pragma once

#include <cmath>
#include <optional>

#include "base/record.h"
#include "decode/candidates.h"
#include "learn/options.h"
#include "mixing/draws.h"
#include "stages/lstm/encoding.h"
#include "stages/model_spec.h"

namespace arcmix {

constexpr uint64_t kAllWords = UINT64_MAX;

/// The number of a sentence's block, from 1. Blocks that are far apart may share a number.
inline uint16_t block_number(uint64_t position, uint64_t block_length) {
  return static_cast<uint16_t>(position / block_length % UINT16_MAX + 1);
}

/// One part of the data among several. Folds take whole blocks of sentences, since neighbours
/// share rare words that new text will not.
struct Fold {
  bool has(uint64_t position) const { return position / block % count == number; }
  bool operator==(const Fold&) const = default;

  uint32_t number;
  uint32_t count;
  uint64_t block;
};

/// The training of one set of weights, from start to end.
struct StageRun {
  // The names in `settings`. Checkpoints store them.
  static constexpr std::string_view kBlockLength = "stretch";  // For a stage with a lexicon.
  static constexpr std::string_view kStepSize = "step size";   // See GradientStep.
  static constexpr std::string_view kIsBalanced = "balanced";
  /// These two give a beam that is wider than the model's, for the parser to learn from.
  static constexpr std::string_view kTrainingHeads = "training heads";
  static constexpr std::string_view kTrainingMargin = "training margin";
  // These four are for a network.
  static constexpr std::string_view kBatch = "batch";
  static constexpr std::string_view kRate = "rate";
  static constexpr std::string_view kRateOfRows = "rate of rows";
  static constexpr std::string_view kWeightDecay = "weight decay";

  /// "parser", "parser for calibration" or "tagger fold 2". No two runs of a plan share a name.
  std::string name() const {
    if (is_for_calibration) return stage + " for calibration";
    return held_out ? fmt::format("{} fold {}", stage, held_out->number + 1) : stage;
  }

  /// How many times each step of an epoch (from 0) counts in the average. Later steps count more,
  /// so that the poor weights of the first epochs do not take many more epochs to fade.
  uint32_t averaging_weight(uint64_t epoch) const {
    return static_cast<uint32_t>(
        std::min<uint64_t>((epoch + 1) * (epoch + 1), most_averaging_weight));
  }

  /// A run of a network takes a step for every so many sentences. For any other run it is 0.
  uint64_t batch() const {
    return settings.find(kBatch) != nullptr ? settings.number(kBatch, 1, UINT16_MAX) : 0;
  }

  /// The block of a lexicon that is hidden while the run learns from the sentence at `position`.
  uint16_t block_of(uint64_t position) const {
    return block_number(position, settings.number(kBlockLength, 1, UINT32_MAX));
  }

  bool operator==(const StageRun&) const = default;

  std::string stage;
  uint32_t epochs = 1;
  /// For jackknifing: the run learns from the other folds, so that later runs learn from its
  /// predictions on this one, errors and all. Its weights are not part of the model.
  std::optional<Fold> held_out{};
  /// Whether later runs learn from its predictions.
  bool feeds_later_runs = false;
  /// In percent, the features and the words' forms that each step does not see.
  uint32_t feature_dropout = 0;
  uint32_t word_dropout = 0;
  uint32_t most_averaging_weight = 1;
  /// The most weights that it keeps.
  uint64_t saved_weights = 0;
  /// The weights that it starts from count in the average as if they had stood for this percentage
  /// of the run's own steps.
  uint32_t earlier_share = 0;
  /// What only its own stage reads.
  Record settings{};
  /// Without dev data, the stages that build trees first train briefly with a fold held out, to
  /// calibrate confidence on it. Such a run feeds only other runs for calibration.
  bool is_for_calibration = false;
  /// Without these, an epoch is one pass over `--train`.
  std::optional<Draws> draws{};
  /// It passes over all but a sample of about so many words of each source.
  uint64_t sample_words = kAllWords;
  /// In percent of the margin that a step aims at, the lead below which it is taken at all. Less
  /// than the whole saves the many small steps that change next to nothing.
  uint32_t cost_percent = 100;
  /// It starts from the mean of the weights that its stage's folds ended with.
  bool starts_from_folds = false;
};

/// All that planning may depend on. The machine is no part of it.
struct Workload {
  /// The most weights that any stage of the earlier model has.
  uint64_t inherited_weights() const;
  /// The width of the LSTM that the model is to have; 0 for none.
  uint32_t lstm_width() const;
  uint32_t shards() const;

  const TrainOptions& options;
  const CorpusSummary& train;
  // Each of these is null unless the options ask for it.
  const CorpusSummary* dev;
  const StoredModel* earlier;  // From --init-model.
  const CorpusSummary* also = nullptr;
};

/// How much data something learns from: all of `--train`, and a share of `--also`.
struct DataSize {
  DataSize(const Workload& work, uint64_t most_also_words);

  uint64_t arcs() const { return words - missing_heads; }
  /// The size for a stage that learns nothing from words without a head.
  DataSize of_arcs_alone() const;

  uint64_t sentences = 0;
  uint64_t words = 0;
  uint64_t missing_heads = 0;
  uint64_t also_words = 0;     // Those of `words` that are from `--also`.
  uint64_t earlier_words = 0;  // Those that the model of `--init-model` was last trained on.
  uint64_t largest_record = 0;
  // These two leave out the sentences that are over `--max-length`.
  uint64_t usable_words = 0;
  uint32_t longest_usable = 0;
};

/// The settings for one workload and one size of data.
class Tuning {
 public:
  Tuning(const Workload& workload, const DataSize& data_size) : work(workload), size(data_size) {}
  explicit Tuning(const Workload& workload, uint64_t most_also_words = kAllWords)
      : Tuning(workload, {workload, most_also_words}) {}

  // What a model stores.

  Beam pruner_beam(bool crossing) const;
  /// See `Parser::Settings::arc_margin`.
  Score arc_margin(bool crossing) const;
  /// Whether the tagger tells a parser its second choices.
  bool has_second_choices() const;
  LstmShares lstm_shares() const;
  /// The most rows in the LSTM's table.
  uint64_t lstm_rows() const;

  // How it is trained.

  /// The sentences in a block, which is what a fold takes and what a lexicon hides. Neighbours
  /// share rare words that new text will not, so a block is more than a sentence.
  uint64_t block_length() const;
  /// A stage's runs, in order. There are none if it has no weights to learn in this model.
  std::vector<StageRun> runs_of(std::string_view stage, const ModelSpec& model,
                                uint64_t max_weights) const;
  /// The short copy of a run that calibrates confidence where there is no dev data.
  StageRun for_calibration(StageRun run) const;
  /// How a run's epochs are shared between the sources, if it takes at most `most_words` of
  /// `--also`. It leaves the round's length and the threshold unset.
  Draws draws_of(const StageRun& run, uint64_t most_words) const;
  /// See `MixingSettings::threshold`.
  Weight mixing_threshold() const;
  /// The default for `--max-weights`, before room is added for an earlier model's.
  uint64_t weight_cap() const;

  const Workload work;
  const DataSize size;

 private:
  bool is(Preset preset) const { return work.options.chosen_preset() == preset; }
  bool is_small() const;
  bool has_huge_second_source() const;
  uint64_t words_learnt() const { return size.words + size.earlier_words; }
  uint64_t arcs_learnt() const { return size.arcs() + size.earlier_words; }
  uint32_t scaled(uint32_t for_large_corpus) const;
  uint64_t saved_weights(std::string_view stage, uint64_t share, uint64_t max_weights) const;
  std::vector<StageRun> with_folds(StageRun whole, uint32_t base_epochs) const;
  void tune_pruner(StageRun& run, uint32_t base_epochs) const;
  uint32_t parser_epochs(uint32_t scaled_epochs, bool crossing) const;
  StageRun lstm_run(const ModelSpec& model) const;
  uint64_t lstm_batch(const StageRun& run) const;
};

/// The widest beam that a pruner without an LSTM gets.
constexpr Beam kWideBeam{14, 13 * kOne / 2};

/// The fewest weights that a run is capped at, unless the user says otherwise.
constexpr uint64_t kSmallestDefaultCap = uint64_t{1} << 16;

/// The most words that one of a stage's runs draws from `--also`, past which it gains too little.
uint64_t most_words_from_also(std::string_view stage);
/// The most words of `--also` that a stage's counting pass reads.
constexpr uint64_t kMostCountedFromAlso = 5'000'000;

/// The default for `--mix-every`.
uint64_t default_round_length(uint64_t sentences);
/// `--shards`, or its default for so many sentences in both sources, which never falls as they
/// grow.
uint32_t shards_for(const TrainOptions& options, uint64_t sentences = UINT64_MAX);

/// About how long one thread takes to learn from a word, for estimates of the time that is left.
double microseconds_per_word(std::string_view stage, const Workload& work);

/// Exact on every machine, since IEEE square roots are correctly rounded.
inline uint64_t square_root(uint64_t value) {
  return static_cast<uint64_t>(std::sqrt(static_cast<double>(value)));
}

}  // namespace arcmix
