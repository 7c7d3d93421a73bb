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
      attributes_(model.templates.attributes_used(Section::kTagger, Section::kTagger)) {}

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

void Tagger::tag(std::span<Token> tokens, bool keep_given, Arena& arena) const {
  const Arena::Scope scope(arena);
  assign(choose(tokens, keep_given, arena), tokens, keep_given);
}

std::span<uint16_t> Tagger::choose(std::span<const Token> tokens, bool keep_given,
                                   Arena& arena) const {
  const std::span<uint16_t> chosen = arena.allocate<uint16_t>(tokens.size());
  const Arena::Scope scope(arena);
  score_each(tokens, weights(), {}, arena, [&](size_t i, auto, auto, auto scores) {
    const auto agreeing = keep_given ? best_agreeing(scores, tokens[i]) : std::nullopt;
    return chosen[i] = agreeing ? *agreeing : best_analysis(scores);
  });
  return chosen;
}

void Tagger::assign(std::span<const uint16_t> analyses, std::span<Token> tokens,
                    bool keep_given) const {
  const auto set = [&](Column column, std::string_view& field, const std::string& value) {
    if (model_.schema.columns[column] && (!keep_given || field.empty())) field = value;
  };
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Analysis& analysis = model_.analyses[analyses[i]];
    set(kUposColumn, tokens[i].upos, analysis.upos);
    set(kXposColumn, tokens[i].xpos, analysis.xpos);
    set(kFeatsColumn, tokens[i].feats, analysis.feats);
  }
}

uint16_t Tagger::best_analysis(std::span<const Weight> scores) const {
  const TagSet::Category& category = tags_.category(best_index(
      tags_.category_count(), [&](size_t id) { return tags_.category_score(id, scores); }));
  return category.members[best_index(
      category.members.size(), [&](size_t place) { return category.member_score(place, scores); })];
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
