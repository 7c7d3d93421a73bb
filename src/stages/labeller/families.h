#pragma once

#include <numeric>

#include "features/word_keys.h"

namespace arcmix {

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

}  // namespace arcmix
