#include "stages/tagger/tagger.h"

#include "stages/stage_list.h"

namespace arcmix {
namespace {

int64_t total(std::span<const Weight> scores, std::span<const uint16_t> components) {
  int64_t sum = 0;
  for (const uint16_t component : components) sum += scores[component];
  return sum;
}

TemplateSet templates_where(const ModelSpec& model, bool reads_tags) {
  TemplateSet templates = model.templates;
  templates.erase_if(Section::kTagger, [&](const Template& feature) {
    return std::ranges::any_of(feature.atoms, comes_from_tags, &Atom::attribute) != reads_tags;
  });
  return templates;
}

}  // namespace

Tagger::Tagger(const ModelSpec& model)
    : ClassStage(tagger_kind().row_size(model)),
      model_(model),
      tags_(model, components_of(model)),
      spelling_keys_(templates_where(model, false), Section::kTagger),
      history_keys_(templates_where(model, true), Section::kTagger),
      attributes_(model.templates.attributes_used(Section::kTagger, Section::kTagger)),
      lexicon_(model.settings_of(kName).get<std::vector<uint8_t>>("lexicon"), UINT16_MAX),
      close_(static_cast<Weight>(model.settings_of(kName).number("close", 0, UINT16_MAX))) {}

void Tagger::annotate(Batch& batch, Arena& arena) const {
  const ColumnSet columns = model_.schema.columns;
  const auto lacks_tag = [&](const Token& token) {
    return (columns[kUposColumn] && token.upos.empty()) ||
           (columns[kXposColumn] && token.xpos.empty());
  };
  const auto lacks_feats = [](const Token& token) { return token.feats.empty(); };
  for (size_t i = 0; i < batch.sentences.size(); ++i) {
    const std::span<Token> tokens = batch.sentences[i];
    if (tokens.empty()) continue;
    batch.rewrites[i].tags = batch.task.retag || std::ranges::any_of(tokens, lacks_tag);
    // Input with tags but no features gets them for the parser's sake; its columns stay untouched.
    if (batch.rewrites[i].tags ||
        (columns[kFeatsColumn] && std::ranges::all_of(tokens, lacks_feats))) {
      tag(tokens, !batch.task.retag, arena);
    }
  }
}

void Tagger::revise(Batch& batch, Arena& /*arena*/) const {
  for (size_t i = 0; batch.task.retag && i < batch.sentences.size(); ++i) {
    for (Token& token : batch.sentences[i]) {
      const Hints& hints = token.hints;
      if (token.lemma.empty() || hints.lemma_is_predicted ||
          hints.lemma_tag == coarse_tag(token, model_.schema) ||
          !tags_.has_coarse_tag(hints.lemma_tag)) {
        continue;
      }
      token.lemma = {};
      batch.rewrites[i].lemmas = true;
    }
  }
}

void Tagger::tag(std::span<Token> tokens, bool keep_given, Arena& arena) const {
  const Arena::Scope scope(arena);
  assign(choose(tokens, keep_given, lexicon_.whole(), arena), tokens, keep_given);
}

std::span<Tagger::Choice> Tagger::choose(std::span<const Token> tokens, bool keep_given,
                                         const Lexicon::View& known, Arena& arena) const {
  const std::span<Choice> chosen = arena.allocate<Choice>(tokens.size());
  const Arena::Scope scope(arena);
  score_each(tokens, known, weights(), {}, arena, [&](size_t i, auto, auto, auto scores) {
    const auto agreeing = keep_given ? best_agreeing(scores, tokens[i]) : std::nullopt;
    chosen[i] = agreeing ? Choice{*agreeing} : with_second_choices(best_analysis(scores), scores);
    return chosen[i].analysis;
  });
  return chosen;
}

void Tagger::assign(std::span<const Choice> choices, std::span<Token> tokens,
                    bool keep_given) const {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Choice& choice = choices[i];
    Token& token = tokens[i];
    const bool is_all_ours =
        !keep_given || (token.upos.empty() && token.xpos.empty() && token.feats.empty());
    token.hints.runner_up = is_all_ours ? static_cast<uint16_t>(choice.runner_up + 1) : 0;
    token.hints.lead = choice.lead;
    token.hints.rival =
        choice.rival == Choice::kNone ? 0 : tags_.member(choice.rival).tags[Attribute::kTag];
    model_.give_tags(choice.analysis, token, keep_given);
  }
}

Tagger::Choice Tagger::with_second_choices(uint16_t best, std::span<const Weight> scores) const {
  Choice choice{best};
  if (close_ == 0) return choice;
  const TagSet::Member& chosen = tags_.member(best);
  const auto lead_over = [&](int64_t own, int64_t other) { return (own - other) * unit(); };
  int64_t rival_lead = close_;
  int64_t runner_up_lead = UINT16_MAX;
  const int64_t category_score = tags_.category_score(chosen.category, scores);
  for (size_t id = 0; id < tags_.category_count(); ++id) {
    const int64_t lead = lead_over(category_score, tags_.category_score(id, scores));
    if (lead >= runner_up_lead || id == chosen.category) continue;
    const uint16_t other = tags_.category(id).best_member(scores);
    if (lead < rival_lead) std::tie(choice.rival, rival_lead) = std::pair(other, lead);
    if (tags_.member(other).tags[Attribute::kCoarse] == chosen.tags[Attribute::kCoarse]) continue;
    std::tie(choice.runner_up, runner_up_lead) = std::pair(other, lead);
  }
  choice.lead = static_cast<uint16_t>(runner_up_lead);

  const TagSet::Category& category = tags_.category(chosen.category);
  const int64_t member_score = total(scores, chosen.components);
  for (size_t place = 0; place < category.members.size(); ++place) {
    const uint16_t other = category.members[place];
    if (tags_.member(other).tags[Attribute::kTag] == chosen.tags[Attribute::kTag]) continue;
    const int64_t lead = lead_over(member_score, category.member_score(place, scores));
    if (lead < rival_lead) std::tie(choice.rival, rival_lead) = std::pair(other, lead);
  }
  return choice;
}

uint16_t Tagger::best_analysis(std::span<const Weight> scores) const {
  const size_t category = best_index(tags_.category_count(),
                                     [&](size_t id) { return tags_.category_score(id, scores); });
  return tags_.category(category).best_member(scores);
}

std::optional<uint16_t> Tagger::best_agreeing(std::span<const Weight> scores,
                                              const Token& token) const {
  const std::string_view upos = model_.schema.columns[kUposColumn] ? token.upos : "";
  const std::string_view xpos = model_.schema.columns[kXposColumn] ? token.xpos : "";
  if (upos.empty() && xpos.empty()) return std::nullopt;
  std::optional<uint16_t> best;
  std::pair<int64_t, int64_t> best_score;
  for (size_t id = 0; id < model_.analyses.size(); ++id) {
    const Analysis& analysis = model_.analyses[id];
    if (!(upos.empty() || upos == analysis.upos) || !(xpos.empty() || xpos == analysis.xpos)) {
      continue;
    }
    const TagSet::Member& member = tags_.member(id);
    if (member.category == TagSet::kUntagged) continue;
    const std::pair score(tags_.category_score(member.category, scores),
                          total(scores, member.components));
    if (best && score <= best_score) continue;
    best = static_cast<uint16_t>(id);
    best_score = score;
  }
  return best;
}

StageKind tagger_kind() {
  return {Tagger::kName, 1, make_stage<Tagger>,
          [](const ModelSpec& model) { return names_of(model.schema.columns); },
          [](const ModelSpec& model) { return Tagger::components_of(model).size(); }};
}

}  // namespace arcmix
