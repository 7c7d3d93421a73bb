#include "model/tagger.h"

namespace arcmix {
namespace {

int64_t total(std::span<const Weight> scores, std::span<const uint16_t> components) {
  int64_t sum = 0;
  for (const uint16_t component : components) sum += scores[component];
  return sum;
}

}  // namespace

Tagger::Tagger(const Description& model)
    : model_(model),
      tags_(model),
      keys_(model.templates, Section::kTagger),
      attributes_(model.templates.attributes_used(Section::kTagger, Section::kTagger)),
      row_size_(model.row_size(Stage::kTagger)) {}

std::span<uint16_t> Tagger::choose(std::span<const Token> tokens, const WeightTable& weights,
                                   bool keep_given, Arena& arena) const {
  const std::span<uint16_t> chosen = arena.allocate<uint16_t>(tokens.size());
  const Arena::Scope sentence_scope(arena);
  Words words = spell(tokens, arena);
  const std::span<Weight> scores = arena.allocate<Weight>(row_size_);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Arena::Scope scope(arena);
    weights.sum_rows(keys_.of(words, {words, i + 1}, arena), scores);
    const auto agreeing = keep_given ? best_agreeing(scores, tokens[i]) : std::nullopt;
    chosen[i] = agreeing ? *agreeing : best_member(scores, best_category(scores));
    words[static_cast<ptrdiff_t>(i + 1)].copy_tags(tags_.member(chosen[i]).tags);
  }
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
  Words words = spell(tokens, arena);
  const std::span<Weight> scores = arena.allocate<Weight>(row_size_);
  BoundedList<Mistake> mistakes(arena, 2 * tokens.size());
  size_t wrong_words = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::span<const Key> features =
        visible_features(keys_.of(words, {words, i + 1}, arena), handicap);
    weights.sum_rows(features, scores);
    const auto compare = [&](const std::vector<uint16_t>& wanted,
                             const std::vector<uint16_t>& chosen) {
      if (wanted == chosen) return;
      mistakes.push_back({class_keys(features, wanted, row_size_, arena),
                          class_keys(features, chosen, row_size_, arena), 1});
    };
    const TagSet::Member& wanted = tags_.member(gold[i]);
    compare(tags_.category(wanted.category).components,
            tags_.category(best_category(scores, wanted.category, handicap.cost)).components);
    compare(wanted.components,
            tags_.member(best_member(scores, wanted.category, gold[i], handicap.cost)).components);

    // Later words see the tagger's own choices, as they will when it runs.
    const uint16_t chosen = best_member(scores, best_category(scores));
    wrong_words += chosen == gold[i] ? 0 : 1;
    words[static_cast<ptrdiff_t>(i + 1)].copy_tags(tags_.member(chosen).tags);
  }
  return {mistakes.items(), wrong_words};
}

Words Tagger::spell(std::span<const Token> tokens, Arena& arena) const {
  return {tokens, Scheme(), attributes_, arena};
}

uint16_t Tagger::best_category(std::span<const Weight> scores, int gold, Weight cost) const {
  return best_choice(tags_.category_ids(), [&](uint16_t id) {
    return total(scores, tags_.category(id).components) - (id == gold ? cost : 0);
  });
}

uint16_t Tagger::best_member(std::span<const Weight> scores, size_t category, int gold,
                             Weight cost) const {
  return best_choice(tags_.category(category).members, [&](uint16_t id) {
    return total(scores, tags_.member(id).components) - (id == gold ? cost : 0);
  });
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
    const std::pair score(total(scores, tags_.category(member.category).components),
                          total(scores, member.components));
    if (best && score <= best_score) continue;
    best = static_cast<uint16_t>(id);
    best_score = score;
  }
  return best;
}

}  // namespace arcmix
