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
      columns_(model.schema.columns),
      tags_(model, components_of(model)),
      spelling_keys_(templates_where(model, false), Section::kTagger),
      history_keys_(templates_where(model, true), Section::kTagger),
      lexicon_(model.settings_of(kName).get<std::vector<uint8_t>>("lexicon"), UINT16_MAX),
      close_(static_cast<Weight>(model.settings_of(kName).number("close", 0, UINT16_MAX))) {}

void Tagger::annotate(Batch& batch, Arena& arena) const {
  const ColumnSet tag_columns = columns_ & ColumnSet().set(kUposColumn).set(kXposColumn);
  const auto lacks_tag = [&](const Token& token) {
    return (tag_columns & ~token.tags->filled).any();
  };
  const auto lacks_feats = [](const Token& token) { return !token.tags->filled[kFeatsColumn]; };
  for (auto& [tokens, changed, text] : batch.sentences()) {
    if (tokens.empty()) continue;
    changed.tags = batch.task.retag || std::ranges::any_of(tokens, lacks_tag);
    for (Token& token : tokens) token.hints.lemma_tag = token.coarse_tag();
    // Input with tags but no features gets them for the parser's sake; its columns stay untouched.
    if (changed.tags || (columns_[kFeatsColumn] && std::ranges::all_of(tokens, lacks_feats))) {
      tag(tokens, !batch.task.retag, batch.doc.vocabulary(), arena);
    }
  }
}

void Tagger::revise(Batch& batch, Arena& /*arena*/) const {
  if (!batch.task.retag) return;
  for (auto& [tokens, changed, text] : batch.sentences()) {
    for (Token& token : tokens) {
      const Hints& hints = token.hints;
      if (token.lemma == nullptr || hints.lemma_is_predicted ||
          hints.lemma_tag == token.coarse_tag() || !tags_.has_coarse_tag(hints.lemma_tag)) {
        continue;
      }
      token.lemma = nullptr;
      changed.lemmas = true;
    }
  }
}

void Tagger::tag(std::span<Token> tokens, bool keep_given, Vocabulary& vocabulary,
                 Arena& arena) const {
  const Arena::Scope scope(arena);
  const std::span<const Choice> choices = choose(tokens, keep_given, lexicon_.whole(), arena);
  for (size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    const Tags& given = *token.tags;
    assign(choices[i], vocabulary.inventory(), token);
    if (!keep_given || given.filled.none()) continue;
    const auto kept = [&](std::string_view Tags::*column) {
      return (given.*column).empty() ? token.tags->*column : given.*column;
    };
    token.tags = &vocabulary.tags(kept(&Tags::upos), kept(&Tags::xpos), kept(&Tags::feats));
    token.hints.runner_up = nullptr;
  }
}

std::span<Tagger::Choice> Tagger::choose(std::span<const Token> tokens, bool keep_given,
                                         const Lexicon::View& known, Arena& arena) const {
  const std::span<Choice> chosen = arena.allocate<Choice>(tokens.size());
  const Arena::Scope scope(arena);
  score_each(tokens, known, weights(), {}, arena, [&](size_t i, auto, auto, auto scores) {
    const auto agreeing = keep_given ? best_agreeing(scores, *tokens[i].tags) : std::nullopt;
    chosen[i] = agreeing ? Choice{*agreeing} : with_second_choices(best_analysis(scores), scores);
    return chosen[i].analysis;
  });
  return chosen;
}

void Tagger::assign(const Choice& choice, const Inventory& inventory, Token& token) const {
  token.tags = &inventory.predicted(choice.analysis);
  token.hints.runner_up =
      choice.runner_up == Choice::kNone ? nullptr : &inventory.predicted(choice.runner_up);
  token.hints.lead = choice.lead;
  token.hints.rival =
      choice.rival == Choice::kNone ? 0 : tags_.member(choice.rival).tags[Attribute::kTag];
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
                                              const Tags& given) const {
  const ColumnSet known = given.filled & columns_ & ~ColumnSet().set(kFeatsColumn);
  if (known.none()) return std::nullopt;

  std::optional<uint16_t> best;
  std::pair<int64_t, int64_t> best_score;
  for (size_t id = 0; id < tags_.size(); ++id) {
    const TagSet::Member& member = tags_.member(id);
    if (member.category == TagSet::kUntagged || !member.tags.agrees_with(given, known)) continue;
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
