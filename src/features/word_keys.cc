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
  for (size_t role = 0; role < layout_.roles.size(); ++role) {
    for (size_t block = 0; block < projection_.blocks.size(); ++block) {
      for (Projection::Term term : layout_.roles[role].projection.blocks[block]) {
        term.input.word = role;
        projection_.blocks[block].push_back(term);
      }
    }
  }
}

std::span<Key> WordKeys::of(const Words& words, const Surroundings& around, Arena& arena) const {
  std::array<const WordHashes*, kRoleNames.size()> in_roles;
  for (size_t i = 0; i < layout_.roles.size(); ++i)
    in_roles[i] = &words[around[layout_.roles[i].role]];
  std::array<const Key*, kGroupStates.size()> links;
  for (size_t i = 0; i < layout_.groups.size(); ++i) {
    const auto& [group, rows] = layout_.groups[i];
    links[i] = &rows[group_state(group, words, around) * layout_.width];
  }
  const std::span<Key> row = arena.allocate<Key>(layout_.width);
  project_row(projection_, in_roles.data(), std::span(links).first(layout_.groups.size()),
              row.data());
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
