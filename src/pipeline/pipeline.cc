#include "pipeline/pipeline.h"

#include "format/model_file.h"

namespace arcmix {

Pipeline::Pipeline(ModelSpec spec) : spec_(std::move(spec)) {
  for (const StageKind& kind : stage_kinds()) {
    stages_.push_back(spec_.has(kind.name) ? kind.make(spec_) : nullptr);
  }
}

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
  Batch batch{task, sentences, arena.filled<Rewrite>(sentences.size(), {})};
  for (const auto& stage : stages_) {
    if (stage && !task.only_split) stage->annotate(batch, arena);
  }
  return batch.rewrites;
}

}  // namespace arcmix
