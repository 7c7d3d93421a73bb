#include "features/part_keys.h"

namespace arcmix {
namespace {

/// By Role.
constexpr std::array kRoleMembers{&Part::head, &Part::dependent, &Part::sibling, &Part::grandparent,
                                  &Part::third};
static_assert(kRoleMembers.size() + kGroupStates.size() <= kMostRowsPerPart);

}  // namespace

PartKeys::PartKeys(const KeyLayout& layout, const Words& words, const Gaps& gaps, Arena& arena)
    : layout_(layout), words_(words), gaps_(gaps) {
  const size_t real = words.size() + 1;
  for (size_t i = 0; i < layout.roles.size(); ++i) {
    const KeyLayout::RoleInputs& inputs = layout.roles[i];
    Key* rows = arena.allocate<Key>((words.absent() + 1) * layout.width).data();
    const Arena::Scope scope(arena);
    BoundedList<uint32_t> values(arena, (real + 1) * inputs.atoms.size());
    for (size_t row = 0; row <= real; ++row) {
      const WordHashes* word = &words[static_cast<ptrdiff_t>(row < real ? row : words.absent())];
      for (const Atom& atom : inputs.atoms) values.push_back(word[atom.offset][atom.attribute]);
    }
    project_rows(inputs.projection, values.items(), inputs.atoms.size(), rows);
    std::copy_n(rows + real * layout.width, layout.width, rows + words.absent() * layout.width);
    word_rows_[i] = rows;
  }
}

KeyGroups PartKeys::of(std::span<const Part> parts, Arena& arena) const {
  if (layout_.empty()) return {{}, arena.filled<uint32_t>(parts.size(), 0)};
  const size_t per_part = layout_.roles.size() + layout_.groups.size();
  const std::span<Key> keys = arena.allocate<Key>(parts.size() * layout_.count + kKeyBlock);
  combine_rows(rows_of(parts, per_part, arena), per_part, layout_.count, keys.data());
  if (!layout_.repeats.empty()) return expand_repeats(parts, keys.data(), arena);

  const std::span<uint32_t> ends = arena.allocate<uint32_t>(parts.size());
  uint32_t end = 0;
  for (uint32_t& part_end : ends) part_end = end += static_cast<uint32_t>(layout_.count);
  return {keys.first(end), ends};
}

std::span<const Key*> PartKeys::rows_of(std::span<const Part> parts, size_t per_part,
                                        Arena& arena) const {
  const std::span<const Key*> rows = arena.allocate<const Key*>(parts.size() * per_part);
  const size_t width = layout_.width;
  const size_t absent = words_.absent();
  size_t slot = 0;
  const auto pick = [&](const Key* table, auto row_of) {
    for (size_t i = 0; i < parts.size(); ++i) {
      rows[i * per_part + slot] = table + row_of(parts[i]) * width;
    }
    ++slot;
  };
  // Links tie the dependent to its inner sibling if the part has one, and else to its head.
  const auto linked = [=](auto state_of) {
    return [=](const Part& part) -> size_t {
      const size_t partner = part.sibling == absent ? part.head : part.sibling;
      return part.dependent == absent ? 0 : state_of(partner, size_t{part.dependent});
    };
  };

  for (size_t i = 0; i < layout_.roles.size(); ++i) {
    const auto member = kRoleMembers[index_of(layout_.roles[i].role)];
    pick(word_rows_[i], [=](const Part& part) { return part.*member; });
  }
  for (const KeyLayout::GroupRows& group : layout_.groups) {
    const Key* table = group.rows.data();
    switch (group.group) {
      case LinkGroup::kPlace: {
        const auto distance = linked([](size_t a, size_t b) { return a < b ? b - a : a - b; });
        pick(table, [&](const Part& part) { return place_state(part.rightwards, distance(part)); });
        break;
      }
      case LinkGroup::kGrandparent:
        pick(table, [=](const Part& part) {
          const uint16_t dependent = part.dependent == absent ? part.head : part.dependent;
          return size_t{part.grandparent < part.head} + 2 * size_t{part.grandparent < dependent};
        });
        break;
      case LinkGroup::kCounts:
        pick(table, linked([this](size_t a, size_t b) {
               return gaps_.counts_state(std::min(a, b), std::max(a, b));
             }));
        break;
      case LinkGroup::kTwins:
        pick(table, linked([this](size_t a, size_t b) { return gaps_.twins_state(a, b); }));
        break;
      case LinkGroup::kAgreement:
        pick(table, linked([this](ptrdiff_t a, ptrdiff_t b) {
               return agreement_state(words_[a], words_[b]);
             }));
        break;
    }
  }
  return rows;
}

KeyGroups PartKeys::expand_repeats(std::span<const Part> parts, const Key* columns,
                                   Arena& arena) const {
  const size_t most_values = std::max(kMostFeats, std::min(Gaps::kMostTags, words_.size()));
  const std::span<Key> keys =
      arena.allocate<Key>(parts.size() * (layout_.single + layout_.repeats.size() * most_values));
  const std::span<uint32_t> ends = arena.allocate<uint32_t>(parts.size());
  Key* next = keys.data();
  for (size_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    next = std::copy_n(columns, layout_.single, next);
    columns += layout_.single;
    for (const KeyLayout::Repeat& repeat : layout_.repeats) {
      const auto add = [&, base = *columns++, salt = repeat.salt](uint32_t value) {
        *next++ = base ^ (value * salt);
      };
      if (repeat.atom.role == Role::kBetween) {
        const auto [left, right] = std::minmax(part.head, part.dependent);
        gaps_.for_each_tag(left, right, add);
      } else {
        std::ranges::for_each(words_[part.*kRoleMembers[index_of(repeat.atom.role)]].feats, add);
      }
    }
    ends[i] = static_cast<uint32_t>(next - keys.data());
  }
  return {{keys.data(), next}, ends};
}

}  // namespace arcmix
