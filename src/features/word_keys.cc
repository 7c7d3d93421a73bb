#include "features/word_keys.h"

namespace arcmix {
namespace {

/// A head with thousands of dependents must not cost thousands of features.
constexpr size_t kMostChildren = 12;
static_assert(kMostChildren <= kMostFeats);

size_t group_state(LinkGroup group, const Words& words, const Surroundings& around) {
  const ptrdiff_t head = around[Role::kHead];
  const ptrdiff_t word = around[Role::kDependent];
  if (around[Role::kHead] == words.absent()) return 0;
  return group == LinkGroup::kPlace ? place_state(word > head, std::abs(word - head))
                                    : agreement_state(words[head], words[word]);
}

}  // namespace

WordKeys::WordKeys(const TemplateSet& templates, Section section)
    : layout_(templates, section), projection_(layout_.width) {
  for (const KeyLayout::RoleInputs& inputs : layout_.roles) {
    for (size_t block = 0; block < projection_.blocks.size(); ++block) {
      for (const auto& [salts, input] : inputs.projection.blocks[block]) {
        projection_.blocks[block].push_back({salts, atoms_.size() + input});
      }
    }
    atoms_.insert(atoms_.end(), inputs.atoms.begin(), inputs.atoms.end());
  }
}

std::span<Key> WordKeys::of(const Words& words, const Surroundings& around, Arena& arena) const {
  const size_t width = layout_.width;
  const std::span<Key> row = arena.filled<Key>(width, 0);
  BoundedList<uint32_t> values(arena, atoms_.size());
  for (const Atom& atom : atoms_) {
    values.push_back(words[ptrdiff_t{around[atom.role]} + atom.offset][atom.attribute]);
  }
  if (!atoms_.empty()) project_rows(projection_, values.items(), atoms_.size(), row.data());
  for (const KeyLayout::GroupRows& group : layout_.groups) {
    const Key* other = &group.rows[group_state(group.group, words, around) * width];
    for (size_t column = 0; column < width; ++column) row[column] ^= other[column];
  }
  if (layout_.repeats.empty()) return row.first(layout_.count);

  const auto keys = arena.allocate<Key>(layout_.single + layout_.repeats.size() * kMostFeats);
  Key* next = std::copy_n(row.data(), layout_.single, keys.data());
  const Key* base = &row[layout_.single];
  for (const auto& [atom, salt] : layout_.repeats) {
    if (atom.role == Role::kChild) {
      const size_t count = std::min(around.children.size(), kMostChildren);
      for (const uint32_t child : around.children.first(count)) {
        *next++ = *base ^ (words[child][atom.attribute] * salt);
      }
    } else {
      for (const uint32_t feat : words[around[atom.role]].feats) *next++ = *base ^ (feat * salt);
    }
    ++base;
  }
  return {keys.data(), next};
}

}  // namespace arcmix
