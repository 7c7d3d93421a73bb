#include "model/tagger.h"

namespace arcmix {
namespace {

int64_t total(std::span<const Weight> scores, std::span<const uint16_t> components) {
  int64_t sum = 0;
  for (const uint16_t component : components) sum += scores[component];
  return sum;
}

TemplateSet templates_where(const Description& model, bool reads_tags) {
  TemplateSet templates = model.templates;
  templates.erase_if(Section::kTagger, [&](const Template& feature) {
    return std::ranges::any_of(feature.atoms, comes_from_tags, &Atom::attribute) != reads_tags;
  });
  return templates;
}

}  // namespace

Tagger::Tagger(const Description& model)
    : model_(model),
      tags_(model),
      spelling_keys_(templates_where(model, false), Section::kTagger),
      history_keys_(templates_where(model, true), Section::kTagger),
      attributes_(model.templates.attributes_used(Section::kTagger, Section::kTagger)),
      row_size_(model.row_size(Stage::kTagger)) {}

template <class Weights, class Decide>
void Tagger::score_each(std::span<const Token> tokens, const Weights& weights,
                        const Handicap& handicap, Arena& arena, Decide decide) const {
  Words words(tokens, Scheme(), attributes_, arena);
  words.hide_forms(handicap.hidden_forms, handicap.hidden_from);
  const std::span<Weight> scores = arena.filled<Weight>(row_size_ + 1, 0);  // As TagSet wants them.
  const std::span<Weight> row = scores.first(row_size_);
  const auto spelling_of = [&](size_t i) {
    return spelling_keys_.of(words, {words, i + 1}, arena);
  };
  RowsAhead ahead(tokens.size(), spelling_of, weights, row_size_, handicap, arena);
  for (size_t i = 0; i < tokens.size(); ++i) {
    // The history's keys wait for the last word's tag, so other work goes between their steps.
    const std::span<const Key> history =
        call_up(history_keys_.of(words, {words, i + 1}, arena), weights, row_size_, handicap);
    std::ranges::fill(row, 0);
    weights.add_rows(ahead.rows(), row);
    const auto history_rows = weights.find_rows(history, row_size_, arena);
    const std::span<const Key> spelling = ahead.features();
    ahead.advance();
    weights.add_rows(history_rows, row);
    const uint16_t chosen = decide(i, spelling, history, scores);
    words[static_cast<ptrdiff_t>(i + 1)].copy_tags(tags_.member(chosen).tags);
  }
}

std::span<uint16_t> Tagger::choose(std::span<const Token> tokens, const FrozenRows& weights,
                                   bool keep_given, Arena& arena) const {
  const std::span<uint16_t> chosen = arena.allocate<uint16_t>(tokens.size());
  const Arena::Scope scope(arena);
  score_each(tokens, weights, {}, arena, [&](size_t i, auto, auto, auto scores) {
    const auto agreeing = keep_given ? best_agreeing(scores, tokens[i]) : std::nullopt;
    return chosen[i] = agreeing ? *agreeing : best_analysis(scores);
  });
  return chosen;
}

void Tagger::assign(std::span<const uint16_t> analyses, std::span<Token> tokens,
                    bool keep_given) const {
  const auto set = [&](Column column, std::string_view& field, const std::string& value) {
    if (model_.scheme.columns[column] && (!keep_given || field.empty())) field = value;
  };
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Analysis& analysis = model_.analyses[analyses[i]];
    set(kUposColumn, tokens[i].upos, analysis.upos);
    set(kXposColumn, tokens[i].xpos, analysis.xpos);
    set(kFeatsColumn, tokens[i].feats, analysis.feats);
  }
}

Findings Tagger::study(std::span<const Token> tokens, std::span<const uint16_t> gold,
                       const WeightTable& weights, const Handicap& handicap, Arena& arena) const {
  BoundedList<Mistake> mistakes(arena, 2 * tokens.size());
  size_t wrong_words = 0;
  score_each(
      tokens, weights, handicap, arena, [&](size_t i, auto spelling, auto history, auto scores) {
        const auto compare = [&](const std::vector<uint16_t>& wanted,
                                 const std::vector<uint16_t>& chosen) {
          if (wanted == chosen) return;
          const std::span<Key> features = arena.allocate<Key>(spelling.size() + history.size());
          std::ranges::copy(history, std::ranges::copy(spelling, features.begin()).out);
          mistakes.push_back({class_keys(features, wanted, row_size_, arena),
                              class_keys(features, chosen, row_size_, arena), 1});
        };
        // Later words see the tagger's own choices, as they will when it runs.
        const uint16_t best = best_analysis(scores);
        const TagSet::Member& wanted = tags_.member(gold[i]);
        if (wanted.category == TagSet::kUntagged) return best;
        const TagSet::Category& category = tags_.category(wanted.category);
        const size_t rival = best_index(tags_.category_count(), [&](size_t id) {
          return tags_.category_score(id, scores) - (id == wanted.category ? handicap.cost : 0);
        });
        const size_t place = best_index(category.members.size(), [&](size_t at) {
          return category.member_score(at, scores) -
                 (category.members[at] == gold[i] ? handicap.cost : 0);
        });
        compare(category.components, tags_.category(rival).components);
        compare(wanted.components, tags_.member(category.members[place]).components);
        wrong_words += best == gold[i] ? 0 : 1;
        return best;
      });
  return {mistakes.items(), wrong_words};
}

uint16_t Tagger::best_analysis(std::span<const Weight> scores) const {
  const TagSet::Category& category = tags_.category(best_index(
      tags_.category_count(), [&](size_t id) { return tags_.category_score(id, scores); }));
  return category.members[best_index(
      category.members.size(), [&](size_t place) { return category.member_score(place, scores); })];
}

std::optional<uint16_t> Tagger::best_agreeing(std::span<const Weight> scores,
                                              const Token& token) const {
  const std::string_view upos = model_.scheme.columns[kUposColumn] ? token.upos : "";
  const std::string_view xpos = model_.scheme.columns[kXposColumn] ? token.xpos : "";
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

}  // namespace arcmix
