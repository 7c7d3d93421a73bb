#include "model/labeller.h"

#include <numeric>

namespace arcmix {
namespace {

/// Each word's dependents, from left to right.
class Families {
 public:
  Families(std::span<const Token> tokens, Arena& arena)
      : tokens_(tokens),
        starts_(arena.filled<uint32_t>(tokens.size() + 3, 0)),
        children_(arena.allocate<uint32_t>(tokens.size())),
        places_(arena.allocate<uint32_t>(tokens.size() + 1)) {
    for (const Token& token : tokens) ++starts_[token.head + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (uint32_t word = 1; word <= tokens.size(); ++word) {
      places_[word] = starts_[head_of(word) + 1]++;
      children_[places_[word]] = word;
    }
  }

  Surroundings around(const Words& words, uint32_t word) const {
    Surroundings result(words, word);
    const uint32_t head = result[Role::kHead] = head_of(word);
    if (head != 0) result[Role::kGrandparent] = head_of(head);
    result.children = children_.subspan(starts_[word], starts_[word + 1] - starts_[word]);
    if (!result.children.empty()) {
      if (result.children.front() < word) result[Role::kLeftmost] = result.children.front();
      if (result.children.back() > word) result[Role::kRightmost] = result.children.back();
    }
    // Siblings count only on the word's own side of the head.
    const auto set_sibling = [&](uint32_t sibling) {
      if ((sibling < head) != (word < head)) return;
      result[(sibling < word) == (head < word) ? Role::kSibling : Role::kOuter] = sibling;
    };
    if (places_[word] > starts_[head]) set_sibling(children_[places_[word] - 1]);
    if (places_[word] + 1 < starts_[head + 1]) set_sibling(children_[places_[word] + 1]);
    return result;
  }

 private:
  uint32_t head_of(uint32_t word) const { return tokens_[word - 1].head; }

  std::span<const Token> tokens_;
  std::span<uint32_t> starts_;
  std::span<uint32_t> children_;
  std::span<uint32_t> places_;
};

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

Labeller::Labeller(const Description& model)
    : labels_(model.labels),
      keys_(model.templates, Section::kLabel),
      row_size_(model.row_size(Stage::kLabeller)),
      root_labels_(labels_where(labels_, [](const Label& label) { return label.on_root > 0; })),
      other_labels_(labels_where(labels_, [](const Label& label) { return label.on_others > 0; })) {
}

template <class Weights, class Decide>
void Labeller::score_each(const Words& words, std::span<const Token> tokens, const Weights& weights,
                          const Handicap& handicap, Arena& arena, Decide decide) const {
  const Families families(tokens, arena);
  const std::span<Weight> scores = arena.allocate<Weight>(row_size_);
  const auto features_of = [&](size_t i) {
    return keys_.of(words, families.around(words, i + 1), arena);
  };
  RowsAhead ahead(tokens.size(), features_of, weights, row_size_, handicap, arena);
  for (size_t i = 0; i < tokens.size(); ++i, ahead.advance()) {
    std::ranges::fill(scores, 0);
    weights.add_rows(ahead.rows(), scores);
    decide(i, ahead.features(), scores);
  }
}

void Labeller::label(const Words& words, std::span<Token> tokens, const FrozenRows& weights,
                     Arena& arena) const {
  const Arena::Scope scope(arena);
  score_each(words, tokens, weights, {}, arena, [&](size_t i, auto /*features*/, auto scores) {
    const uint16_t best = best_choice(choices_for(tokens[i]), [&](auto id) { return scores[id]; });
    tokens[i].label = labels_[best].name;
  });
}

Findings Labeller::study(const Words& words, std::span<const Token> tokens,
                         std::span<const uint16_t> gold, const WeightTable& weights,
                         const Handicap& handicap, Arena& arena) const {
  BoundedList<Mistake> mistakes(arena, tokens.size());
  score_each(words, tokens, weights, handicap, arena, [&](size_t i, auto features, auto scores) {
    const uint16_t wanted = gold[i];
    const std::span<const uint16_t> choices = choices_for(tokens[i]);
    if (!std::ranges::binary_search(choices, wanted)) return;
    const uint16_t chosen = best_choice(
        choices, [&](auto id) { return int64_t{scores[id]} - (id == wanted ? handicap.cost : 0); });
    if (chosen == wanted) return;
    mistakes.push_back({class_keys(features, {&wanted, 1}, row_size_, arena),
                        class_keys(features, {&chosen, 1}, row_size_, arena), 1});
  });
  return {mistakes.items(), mistakes.size()};
}

}  // namespace arcmix
