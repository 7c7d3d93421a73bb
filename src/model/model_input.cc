#include "model/model_input.h"

#include "base/error.h"

namespace arcmix {

void require_stages(const ModelSpec& model, Task task, std::string_view name) {
  if (task.parse && !model.parses()) {
    fail(
        "{}: this model only tags; use `arcmix tag`, or train with ⟦--tagger⟧, not ⟦--tagger-only⟧",
        name);
  }
  if (task.confidence && !model.is_calibrated()) {
    fail(
        "{}: this model has no calibration, which confidence needs, as it or its checkpoint is "
        "from an earlier release; train it again",
        name);
  }
  if ((!task.parse || task.retag) && !model.tags()) {
    fail("{}: this model has no tagger; train one with `⟦arcmix train --tagger⟧`", name);
  }
}

bool swaps_tags(const ModelSpec& model, Format format, bool has_upos, bool has_xpos) {
  const ColumnSet known = model.schema.columns;
  if (known[kUposColumn] == known[kXposColumn] || has_upos == has_xpos) return false;
  // A model with a tagger fills an empty column itself.
  if (known[kXposColumn]) return has_upos && !model.tags();
  if (column_plan(format).upos == ColumnPlan::kNone) return has_xpos;
  return has_xpos && format != Format::kConllU && !model.tags();
}

void offer_tags(const ModelSpec& model, Format format, std::span<Row> tokens) {
  const auto has = [&](std::string_view Row::*tag) {
    return std::ranges::any_of(tokens, [&](const Row& token) { return !(token.*tag).empty(); });
  };
  if (!swaps_tags(model, format, has(&Row::upos), has(&Row::xpos))) return;
  for (Row& token : tokens) std::swap(token.upos, token.xpos);
}

}  // namespace arcmix
