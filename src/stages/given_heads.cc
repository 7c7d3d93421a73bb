#include "stages/given_heads.h"

#include "decode/given_arcs.h"

namespace arcmix {
namespace {

Position head_implied_by(const Relation& relation, const std::vector<Label>& labels) {
  if (relation.empty()) return kAnyHead;
  if (relation.is_root) return 0;
  if (relation.id == kUnlisted || labels[relation.id].on_root == 0) return kAnyWord;
  return labels[relation.id].on_others == 0 ? 0 : kAnyHead;
}

}  // namespace

Tree given_heads(std::span<const Token> sentence, size_t first, size_t length,
                 const ModelSpec& model, Arena& arena) {
  const std::span<const Token> tokens = sentence.subspan(first, length);
  const Tree heads = arena.filled<Position>(length + 1, 0);
  bool has_root = std::ranges::count(tokens, 0, &Token::head) > 0;
  for (size_t word = 1; word <= length; ++word) {
    const Token& token = tokens[word - 1];
    if (token.head == kNoHead) {
      heads[word] = head_implied_by(*token.label, model.labels);
      if (heads[word] == 0 && std::exchange(has_root, true)) heads[word] = kAnyWord;
    } else if (token.head != 0) {
      const auto head = static_cast<size_t>(token.head);
      const bool is_inside = head > first && head <= first + length;
      heads[word] = is_inside ? static_cast<Position>(head - first) : kAnyHead;
    }
  }
  return heads;
}

}  // namespace arcmix
