#include "stages/labeller/labeller.h"

#include <numeric>

#include "base/hash.h"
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
    if (rival == chosen) continue;
    margin = std::min(margin, (int64_t{scores[chosen]} - scores[rival]) * unit);
  }
  return static_cast<Score>(margin);
}

bool has_label(std::span<const Token> given, size_t index) {
  return !given.empty() && !given[index].label->empty();
}

}  // namespace

Labeller::Labeller(const ModelSpec& model)
    : ClassStage(labeller_kind().row_size(model)),
      labels_(model.labels),
      rules_(model, model.settings_of(kName)),
      keys_(model.templates, Section::kLabel),
      root_labels_(labels_where(labels_, [](const Label& label) { return label.on_root > 0; })),
      other_labels_(labels_where(labels_, [](const Label& label) { return label.on_others > 0; })) {
  Record::require(model.parses() && !labels_.empty(), kName);
}

void Labeller::annotate(Batch& batch, Arena& arena) const {
  for (size_t i = 0; i < batch.words.size(); ++i) {
    label(batch.words[i], batch.sentences()[i].tokens, batch.doc.vocabulary().inventory(), arena,
          batch.given_of(i), batch.margins_of(i));
  }
}

void Labeller::label(const Words& words, std::span<Token> tokens, const Inventory& inventory,
                     Arena& arena, std::span<const Token> given,
                     std::span<ArcMargins> margins) const {
  const Arena::Scope scope(arena);
  const std::span<uint16_t> labels = arena.allocate<uint16_t>(tokens.size());
  score_each(words, tokens, weights(), {}, arena, [&](size_t i, auto /*features*/, auto scores) {
    labels[i] = best_choice(choices_for(tokens[i]), [&](auto id) { return scores[id]; });
    if (margins.empty() || has_label(given, i)) return;
    margins[i].label = label_margin(labels[i], choices_for(tokens[i]), scores, unit());
  });
  for (size_t i = 0; i < tokens.size(); ++i) tokens[i].label = &inventory.relation(labels[i]);
  if (rules_.empty() || !breaks_a_rule(tokens, given, labels, arena)) return;
  obey_rules(words, tokens, given, labels, arena);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Relation* allowed = &inventory.relation(labels[i]);
    // A label that only the rules put first is ahead of nothing.
    if (std::exchange(tokens[i].label, allowed) != allowed && !margins.empty())
      margins[i].label = 0;
  }
}

LabelBans Labeller::bans_around(std::span<const Token> given, std::span<const Token> tokens,
                                Arena& arena) const {
  LabelBans bans(rules_, tokens, arena);
  for (size_t i = 0; i < given.size(); ++i) {
    if (has_label(given, i) && given[i].label->id != kUnlisted) bans.settle(i, given[i].label->id);
  }
  return bans;
}

bool Labeller::breaks_a_rule(std::span<const Token> tokens, std::span<const Token> given,
                             std::span<const uint16_t> labels, Arena& arena) const {
  LabelBans bans = bans_around(given, tokens, arena);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (has_label(given, i)) continue;
    if ((bans.of(i) | banned_by_tags(*tokens[i].tags))[rules_.rank_of_label(labels[i])])
      return true;
    bans.settle(i, labels[i]);
  }
  return false;
}

/// The words with the most to lose choose first, each the best label that the rules still leave it.
/// One takes the tagger's second choice instead, if giving up its tags costs less than its label.
void Labeller::obey_rules(const Words& words, std::span<Token> tokens, std::span<const Token> given,
                          std::span<uint16_t> labels, Arena& arena) const {
  // Only a word's few best labels are worth having; a rule that leaves none of them gives way.
  constexpr size_t kOptions = 8;
  struct Option {
    int64_t loss;  // Against the best.
    uint16_t label;
    auto operator<=>(const Option&) const = default;
  };
  const auto options = arena.filled<std::array<Option, kOptions>>(tokens.size(), {});
  const auto all = arena.allocate<Option>(labels_.size());
  score_each(words, tokens, weights(), {}, arena, [&](size_t i, auto /*features*/, auto scores) {
    auto end = all.begin();
    for (const uint16_t id : choices_for(tokens[i])) {
      *end++ = {int64_t{scores[labels[i]] - scores[id]} * unit(), id};
    }
    options[i].fill({0, labels[i]});
    std::partial_sort_copy(all.begin(), end, options[i].begin(), options[i].end());
  });
  const std::span<uint32_t> order = arena.allocate<uint32_t>(tokens.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t i) { return std::pair(-options[i][1].loss, i); });

  LabelBans bans = bans_around(given, tokens, arena);
  for (const uint32_t i : order) {
    if (has_label(given, i)) continue;
    Token& token = tokens[i];
    const auto best_outside = [&](const LabelRules::Ranks& banned, int64_t extra) {
      for (const Option& option : options[i]) {
        if (!banned[rules_.rank_of_label(option.label)]) {
          return Option{option.loss + extra, option.label};
        }
      }
      return Option{INT64_MAX, labels[i]};
    };
    Option best = best_outside(bans.of(i) | banned_by_tags(*token.tags), 0);
    if (best.loss > 0 && token.hints.runner_up != nullptr) {
      const Option retagged =
          best_outside(bans.of(i) | banned_by_tags(*token.hints.runner_up), token.hints.lead);
      if (retagged.loss < best.loss) {
        best = retagged;
        token.tags = token.hints.runner_up;
      }
    }
    bans.settle(i, labels[i] = best.label);
  }
}

StageKind labeller_kind() {
  return {Labeller::kName, 1, make_stage<Labeller>,
          [](const ModelSpec& /*model*/) { return std::vector<std::string_view>{"DEPREL"}; },
          [](const ModelSpec& model) { return model.labels.size(); }};
}

}  // namespace arcmix
