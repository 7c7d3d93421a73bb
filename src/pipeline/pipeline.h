#pragma once

#include <memory>

#include "stages/stage_list.h"

namespace arcmix {

class Calibration;

/// A model ready to run. Any number of threads may share one, each with its own arena. The tags and
/// labels that it gives point into it.
class Pipeline {
 public:
  /// With no weights yet.
  explicit Pipeline(ModelSpec spec);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  static std::unique_ptr<Pipeline> load(const File& file);

  /// Does as much of the task as the model has stages for, and returns the fields of each sentence
  /// that were set. Its scratch memory stays in `arena`. Confidence needs a calibrated model.
  ///
  /// Each stage runs over all the sentences before the next starts, so that its weights have the
  /// cache to themselves. That pays from a few thousand words on.
  std::span<Rewrite> annotate(Task task, std::span<const std::span<Token>> sentences,
                              Arena& arena) const;

  /// The stages' part of that. With `confidence` it gives margins, and needs no calibration.
  Batch run_stages(Task task, std::span<const std::span<Token>> sentences, Arena& arena) const;

  /// The arena that parsing a sentence, or learning from it, takes with any preset. The factors are
  /// measured, on sentences that fill the widest beam.
  static size_t scratch_bytes(size_t words) {
    constexpr size_t kChartsPerPair = 112;
    constexpr size_t kKeysAndPartsPerWord = 28 << 10;
    constexpr size_t kBatchesOfKeys = 1 << 20;
    return kChartsPerPair * words * words + kKeysAndPartsPerWord * words + kBatchesOfKeys;
  }

  /// Null if the model cannot read raw text.
  const TextSplitter* splitter() const;

  const ModelSpec& spec() const { return spec_; }

  /// The model must have the stage.
  Stage& stage(std::string_view name) { return *stages_[place_of(name)]; }
  template <class Concrete>
  const Concrete& stage() const {
    return static_cast<const Concrete&>(*stages_[place_of(Concrete::kName)]);
  }

 private:
  static size_t place_of(std::string_view name) {
    return find_stage_kind(name) - stage_kinds().data();
  }

  ModelSpec spec_;
  std::vector<std::unique_ptr<Stage>> stages_;  // As in the list of all; null for those it lacks.
  std::unique_ptr<const Calibration> calibration_;  // Null if the model has none.
};

}  // namespace arcmix
