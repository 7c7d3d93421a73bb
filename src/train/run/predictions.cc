#include "train/run/predictions.h"

namespace arcmix {

/// So many take about the room of the live weights. Writing those of a huge corpus after each epoch
/// would cost far more than making them again once.
uint64_t Predictions::sentences_in_checkpoint() const {
  constexpr uint64_t kMost = 200'000;
  return std::min(sentences(), kMost);
}

/// A fold predicts what it did not learn from, and a run for calibration what the next one will.
bool Predictions::is_predicted_here(const StageRun& run, uint64_t position) const {
  const bool is_wanted = !run.held_out || run.held_out->has(position) != run.is_for_calibration;
  return is_wanted && examples_.owns(position) &&
         examples_.is_in_sample(position, run.sample_words);
}

uint64_t Predictions::restored_for(const StageRun& run) const {
  return std::ranges::count(restored_runs_, run) > 0 ? restored_sentences_ : 0;
}

void Predictions::make(const StageRun& run, std::span<const StageTrainer* const> earlier,
                       DocPool& docs, Reporter& reporter) {
  StageTrainer& stage = *stages_.at(run.stage);
  const uint64_t restored = restored_for(run);
  const auto predict = [&](uint64_t number, StageCounts& counts, Doc& doc) {
    const uint64_t position = restored + number;
    if (!is_predicted_here(run, position)) return;
    const std::optional<Example> example = examples_.read(position, earlier, doc);
    if (example) stage.store_prediction(*example, run, counts, doc.arena());
  };
  const StageCounts counts = count_over_sentences(
      sentences() - restored, run.name() + " applied to", reporter, docs, ranks_, predict);
  if (restored > 0 || run.is_for_calibration) return;
  if (const std::optional<std::string> warning = stage.warning(counts)) reporter.warn(*warning);
}

void Predictions::collect(const StageRun& run) {
  constexpr uint64_t kSentencesInATrip = 1024;
  SpillFile& file = *stages_.at(run.stage)->predictions();
  const uint64_t end = sentences_in_checkpoint();
  Arena arena(kWalkArenaBytes);
  std::vector<char> came;
  for (uint64_t position = restored_for(run); position < end;) {
    std::string own;
    for (const uint64_t stop = std::min(position + kSentencesInATrip, end); position < stop;
         ++position) {
      if (ranks_.is_first() || !is_predicted_here(run, position)) continue;
      const Arena::Scope scope(arena);
      const std::span<const char> bytes = file.get<char>(position, arena);
      put_number(own, position);
      put_text(own, {bytes.data(), bytes.size()});
    }
    ranks_.gather<char>(own, came);
    for (RecordCursor in({came.data(), came.size()}); !in.rest().empty();) {
      const uint64_t number = in.number();
      file.put(number, std::span(in.text()));
    }
  }
}

void Predictions::write(ArchiveWriter& out) const {
  Arena arena(kWalkArenaBytes);
  out.number(sentences_in_checkpoint());
  for (const auto& [name, stage] : stages_) {
    const SpillFile* file = stage->predictions();
    if (file == nullptr || file->empty()) continue;
    out.text(name);
    for (uint64_t position = 0; position < sentences_in_checkpoint(); ++position) {
      const Arena::Scope scope(arena);
      out.block<char>(file->get<char>(position, arena));
    }
  }
  out.text("");
}

void Predictions::read(ArchiveReader& in, std::span<const StageRun> finished) {
  restored_runs_ = finished;
  restored_sentences_ = in.number(sentences());
  std::vector<char> bytes;
  for (std::string name = in.text(); !name.empty(); name = in.text()) {
    const auto stage = stages_.find(name);
    in.require(stage != stages_.end() && stage->second->predictions() != nullptr);
    for (uint64_t position = 0; position < restored_sentences_; ++position) {
      in.block(bytes);
      if (ranks_.is_first() || examples_.owns(position))
        stage->second->predictions()->put(position, std::span(bytes));
    }
  }
}

}  // namespace arcmix
