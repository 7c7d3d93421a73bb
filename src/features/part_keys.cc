#include "features/part_keys.h"
#include "features/part_rows.h"

namespace arcmix {
namespace {

/// By Role.
constexpr std::array kRoleMembers{&Part::head, &Part::dependent, &Part::sibling, &Part::grandparent,
                                  &Part::third};
static_assert(kRoleMembers.size() + kGroupStates.size() <= kMostRowsPerPart);

}  // namespace

PartKeys::PartKeys(const KeyLayout& layout, const Words& words, const Gaps& gaps, Arena& arena)
    : layout_(layout), words_(words), gaps_(gaps) {
  auto table = rows_.begin();
  for (const KeyLayout::RoleInputs& inputs : layout.roles) {
    Key* rows = arena.allocate<Key>((words.absent() + 1) * layout.width).data();
    project_rows(inputs.projection, {&words[0], words.size() + 1}, rows);
    project_rows(inputs.projection, {&words[static_cast<ptrdiff_t>(words.absent())], 1},
                 rows + words.absent() * layout.width);
    *table++ = rows;
  }
  for (const KeyLayout::GroupRows& group : layout.groups) *table++ = group.rows.data();
}

KeyGroups PartKeys::of(std::span<const Part> parts, Arena& arena) const {
  if (layout_.empty()) return {{}, arena.filled<uint32_t>(parts.size(), 0)};
  const size_t per_part = layout_.roles.size() + layout_.groups.size();
  const std::span<Key> keys = arena.allocate<Key>(parts.size() * layout_.count + kKeyBlock);
  const std::span<const uint32_t> offsets =
      pick_rows(layout_, gaps_, words_.absent(), parts, arena);
  std::array<PickedRows, kMostRowsPerPart> picked;
  for (size_t i = 0; i < per_part; ++i)
    picked[i] = {rows_[i], offsets.data() + offsets.size() / per_part * i};
  combine_rows(std::span(picked).first(per_part), parts.size(), layout_.count, keys.data());
  if (!layout_.repeats.empty()) return expand_repeats(parts, keys.data(), arena);

  const std::span<uint32_t> ends = arena.allocate<uint32_t>(parts.size());
  uint32_t end = 0;
  for (uint32_t& part_end : ends) part_end = end += static_cast<uint32_t>(layout_.count);
  return {keys.first(end), ends};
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
