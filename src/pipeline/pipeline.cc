#include "pipeline/pipeline.h"

#include "format/model_file.h"
#include "pipeline/calibration.h"

namespace arcmix {
namespace {

std::span<const std::span<const Token>> copy_of(std::span<const std::span<Token>> sentences,
                                                Arena& arena) {
  BoundedList<std::span<const Token>> copies(arena, sentences.size());
  for (const std::span<Token> tokens : sentences) {
    const std::span<Token> copy = arena.allocate<Token>(tokens.size());
    std::ranges::copy(tokens, copy.begin());
    copies.push_back(copy);
  }
  return copies.items();
}

std::span<const std::span<ArcMargins>> margins_for(std::span<const std::span<Token>> sentences,
                                                   Arena& arena) {
  BoundedList<std::span<ArcMargins>> margins(arena, sentences.size());
  for (const std::span<Token> tokens : sentences) {
    margins.push_back(arena.filled<ArcMargins>(tokens.size(), {}));
  }
  return margins.items();
}

void restore_given_labels(std::span<const Token> given, std::span<Token> tokens) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (!given[i].label.empty()) tokens[i].label = given[i].label;
  }
}

}  // namespace

Pipeline::Pipeline(ModelSpec spec) : spec_(std::move(spec)) {
  for (const StageKind& kind : stage_kinds()) {
    stages_.push_back(spec_.has(kind.name) ? kind.make(spec_) : nullptr);
  }
  if (spec_.is_calibrated()) calibration_ = std::make_unique<Calibration>(spec_.calibration);
}

Pipeline::~Pipeline() = default;

std::unique_ptr<Pipeline> Pipeline::load(const File& file) {
  StoredModel model = load_model(file);
  std::unique_ptr<Pipeline> pipeline;
  try {
    pipeline = std::make_unique<Pipeline>(std::move(model.spec));
  } catch (const Error& error) {
    fail("{}: {}", file.name(), error.what());
  }
  for (auto& [name, weights] : model.weights) {
    pipeline->stage(name).set_weights(std::exchange(weights, {}));
  }
  return pipeline;
}

const TextSplitter* Pipeline::splitter() const {
  for (const auto& stage : stages_) {
    if (stage && stage->splitter() != nullptr) return stage->splitter();
  }
  return nullptr;
}

std::span<Rewrite> Pipeline::annotate(Task task, std::span<const std::span<Token>> sentences,
                                      Arena& arena) const {
  const Batch batch = run_stages(task, sentences, arena);
  for (size_t i = 0; i < batch.margins.size(); ++i) {
    Rewrite& rewrite = batch.rewrites[i];
    rewrite.confidence = calibration_->confidence(
        batch.margins[i], batch.given_of(i), rewrite.tags ? TagSource::kTagger : TagSource::kInput,
        spec_.has("labeller"), arena);
  }
  return batch.rewrites;
}

Batch Pipeline::run_stages(Task task, std::span<const std::span<Token>> sentences,
                           Arena& arena) const {
  Batch batch{task, sentences, arena.filled<Rewrite>(sentences.size(), {})};
  if (task.keep_arcs) batch.given = copy_of(sentences, arena);
  if (task.confidence) batch.margins = margins_for(sentences, arena);
  const size_t end = task.last_stage.empty() ? stages_.size() : place_of(task.last_stage) + 1;
  for (const auto& stage : std::span(stages_).first(end)) {
    if (stage && !task.only_split) stage->annotate(batch, arena);
  }
  for (const auto& stage : std::span(stages_).first(end)) {
    if (stage && !task.only_split) stage->revise(batch, arena);
  }
  for (size_t i = 0; i < batch.given.size(); ++i) {
    batch.rewrites[i].keeps_enhanced = std::ranges::all_of(batch.given[i], [](const Token& token) {
      return token.head != kNoHead && !token.label.empty();
    });
    restore_given_labels(batch.given[i], sentences[i]);
  }
  return batch;
}

}  // namespace arcmix
