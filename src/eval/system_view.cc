#include "eval/system_view.h"

namespace arcmix {
namespace {

Row wrong_in_every_field(const Row& gold) {
  const auto other = [](std::string_view field) { return field.empty() ? "?" : ""; };
  return {gold.form, other(gold.lemma), other(gold.upos), other(gold.xpos), other(gold.feats), {}};
}

/// Whether the gold sentence that starts at word `first` pairs with a whole one of the system's.
bool is_split_alike(const Passage& gold, const Passage& system, const WordAlignment& alignment,
                    size_t first) {
  const size_t length = gold.sentence(gold.words[first].sentence).tokens.size();
  for (size_t i = 0; i < length; ++i) {
    const size_t partner = alignment.system_word(first + i);
    if (partner == WordAlignment::kUnpaired) return false;
    const PlacedWord& word = system.words[partner];
    const std::vector<Row>& own = system.sentence(word.sentence).tokens;
    if (own.size() != length || word.token != &own[i]) return false;
  }
  return true;
}

std::string split_of(const Passage& system, TextSpan span) {
  std::string text;
  auto word = std::ranges::partition_point(
      system.words, [&](const PlacedWord& other) { return other.span.end <= span.start; });
  for (; word != system.words.end() && word->span.start < span.end; ++word) {
    text.append(text.empty() ? "" : " ").append(word->token->form);
    if (word->token == &system.sentence(word->sentence).tokens.back()) text += " ‖";
  }
  return text;
}

}  // namespace

std::vector<SystemView> view_by_gold(const Passage& gold, const Passage& system,
                                     const WordAlignment& alignment) {
  std::vector<SystemView> views;
  const bool has_trees = system.words[0].token->head != kNoHead;
  for (size_t first = 0, end = 0; first < gold.words.size(); first = end) {
    const size_t sentence = gold.words[first].sentence;
    end = first + gold.sentence(sentence).tokens.size();
    SystemView& view = views.emplace_back();
    for (size_t i = first; i < end; ++i) {
      const size_t partner = alignment.system_word(i);
      const bool paired = partner != WordAlignment::kUnpaired;
      Row& token = view.tokens.emplace_back(paired ? *system.words[partner].token
                                                   : wrong_in_every_field(*gold.words[i].token));
      view.sources.push_back(paired ? &system.sentence(system.words[partner].sentence) : nullptr);
      if (!has_trees || token.head == 0) continue;
      const size_t head = paired ? alignment.gold_word(system.words[partner].head) : i;
      token.head = static_cast<int32_t>((head >= first && head < end ? head : i) - first + 1);
    }
    if (!is_split_alike(gold, system, alignment, first)) {
      view.own_split = split_of(system, gold.sentence_spans[sentence]);
    }
  }
  return views;
}

}  // namespace arcmix
