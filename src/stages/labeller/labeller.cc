#include "stages/labeller/labeller.h"

#include <numeric>

#include "stages/stage_list.h"

namespace arcmix {
namespace {

/// The labels that `seen` allows; all of them if it allows none.
template <class Seen>
std::vector<uint16_t> labels_where(const std::vector<Label>& labels, Seen seen) {
  std::vector<uint16_t> all(labels.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<uint16_t> allowed = all;
  std::erase_if(allowed, [&](uint16_t i) { return labels[i].name.empty() || !seen(labels[i]); });
  return allowed.empty() ? all : allowed;
}

Score label_margin(uint16_t chosen, std::span<const uint16_t> choices,
                   std::span<const Weight> scores, Weight unit) {
  int64_t margin = ArcMargins::kMost;
  for (const uint16_t rival : choices) {
    if (rival != chosen)
      margin = std::min(margin, (int64_t{scores[chosen]} - scores[rival]) * unit);
  }
  return static_cast<Score>(std::max<int64_t>(margin, 0));
}

}  // namespace

Labeller::Labeller(const ModelSpec& model)
    : ClassStage(labeller_kind().row_size(model)),
      labels_(model.labels),
      keys_(model.templates, Section::kLabel),
      root_labels_(labels_where(labels_, [](const Label& label) { return label.on_root > 0; })),
      other_labels_(labels_where(labels_, [](const Label& label) { return label.on_others > 0; })) {
  Record::require(model.parses() && !labels_.empty(), kName);
}

void Labeller::annotate(Batch& batch, Arena& arena) const {
  for (size_t i = 0; i < batch.words.size(); ++i) {
    label(batch.words[i], batch.sentences[i], arena, batch.margins_of(i));
  }
}

void Labeller::label(const Words& words, std::span<Token> tokens, Arena& arena,
                     std::span<ArcMargins> margins) const {
  const Arena::Scope scope(arena);
  score_each(words, tokens, weights(), {}, arena, [&](size_t i, auto /*features*/, auto scores) {
    const uint16_t best = best_choice(choices_for(tokens[i]), [&](auto id) { return scores[id]; });
    tokens[i].label = labels_[best].name;
    if (!margins.empty())
      margins[i].label = label_margin(best, choices_for(tokens[i]), scores, unit());
  });
}

StageKind labeller_kind() {
  return {Labeller::kName, 1, make_stage<Labeller>,
          [](const ModelSpec& /*model*/) { return std::vector<std::string_view>{"DEPREL"}; },
          [](const ModelSpec& model) { return model.labels.size(); }};
}

}  // namespace arcmix
