#include "stages/labeller/labeller.h"

#include <numeric>

#include "base/hash.h"
#include "stages/labeller/label_bans.h"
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

}  // namespace

Labeller::Labeller(const ModelSpec& model)
    : ClassStage(labeller_kind().row_size(model)),
      model_(model),
      labels_(model.labels),
      rules_(model, model.settings_of(kName)),
      keys_(model.templates, Section::kLabel),
      root_labels_(labels_where(labels_, [](const Label& label) { return label.on_root > 0; })),
      other_labels_(labels_where(labels_, [](const Label& label) { return label.on_others > 0; })) {
  Record::require(model.parses() && !labels_.empty(), kName);
}

void Labeller::annotate(Batch& batch, Arena& arena) const {
  for (size_t i = 0; i < batch.words.size(); ++i) label(batch.words[i], batch.sentences[i], arena);
}

void Labeller::label(const Words& words, std::span<Token> tokens, Arena& arena) const {
  const Arena::Scope scope(arena);
  const std::span<uint16_t> labels = arena.allocate<uint16_t>(tokens.size());
  score_each(words, tokens, weights(), {}, arena, [&](size_t i, auto /*features*/, auto scores) {
    labels[i] = best_choice(choices_for(tokens[i]), [&](auto id) { return scores[id]; });
  });
  if (!rules_.empty() && breaks_a_rule(tokens, labels, arena)) {
    obey_rules(words, tokens, labels, arena);
  }
  for (size_t i = 0; i < tokens.size(); ++i) tokens[i].label = labels_[labels[i]].name;
}

template <class Tags>
const LabelRules::Ranks& Labeller::banned_by_tags(const Tags& tags) const {
  const uint32_t coarse = hash32(coarse_name(tags.upos, tags.xpos, model_.schema));
  return rules_.banned_by(LabelRules::kOwnTag, rules_.rank_of_tag(coarse));
}

bool Labeller::breaks_a_rule(std::span<const Token> tokens, std::span<const uint16_t> labels,
                             Arena& arena) const {
  LabelBans bans(rules_, tokens, arena);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if ((bans.of(i) | banned_by_tags(tokens[i]))[rules_.rank_of_label(labels[i])]) return true;
    bans.settle(i, labels[i]);
  }
  return false;
}

/// The words with the most to lose choose first, each the best label that the rules still leave it.
void Labeller::obey_rules(const Words& words, std::span<Token> tokens, std::span<uint16_t> labels,
                          Arena& arena) const {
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

  LabelBans bans(rules_, tokens, arena);
  for (const uint32_t i : order) {
    Token& token = tokens[i];
    const auto best_outside = [&](const LabelRules::Ranks& banned, int64_t extra) {
      for (const Option& option : options[i]) {
        if (!banned[rules_.rank_of_label(option.label)]) {
          return Option{option.loss + extra, option.label};
        }
      }
      return Option{INT64_MAX, labels[i]};
    };
    Option best = best_outside(bans.of(i) | banned_by_tags(token), 0);
    if (best.loss > 0 && token.hints.runner_up != 0) {
      const size_t analysis = token.hints.runner_up - 1;
      const Option retagged =
          best_outside(bans.of(i) | banned_by_tags(model_.analyses[analysis]), token.hints.lead);
      if (retagged.loss < best.loss) {
        best = retagged;
        model_.give_tags(analysis, token, false);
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
