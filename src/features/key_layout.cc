#include "features/key_layout.h"

#include "base/hash.h"

namespace arcmix {
namespace {

Key salt_of(std::string_view item, uint64_t template_hash) {
  return hash32(item, template_hash) | 1;
}

void add_atom(KeyLayout& layout, size_t column, const Atom& atom, Key salt) {
  auto inputs = std::ranges::find(layout.roles, atom.role, &KeyLayout::RoleInputs::role);
  if (inputs == layout.roles.end())
    inputs = layout.roles.insert(inputs, {atom.role, Projection(layout.width)});
  inputs->projection.set_salt({0, atom.offset, atom.attribute}, column, salt);
}

/// XORs `key_of(state)` into one column of each of a group's rows.
template <class KeyOf>
void add_to_group(KeyLayout& layout, size_t column, LinkGroup group, KeyOf key_of) {
  const uint32_t states = kGroupStates[index_of(group)];
  auto found = std::ranges::find(layout.groups, group, &KeyLayout::GroupRows::group);
  if (found == layout.groups.end()) {
    found = layout.groups.insert(found, {group, std::vector<Key>(states * layout.width)});
  }
  for (uint32_t state = 0; state < states; ++state) {
    found->rows[state * layout.width + column] ^= key_of(state);
  }
}

}  // namespace

KeyLayout::KeyLayout(const TemplateSet& templates, Section section) {
  std::vector<Template> ordered = templates[section];
  const auto has_one_key = [](const Template& feature) { return !feature.repeated_atom(); };
  single = std::stable_partition(ordered.begin(), ordered.end(), has_one_key) - ordered.begin();
  count = ordered.size();
  width = (count + kKeyBlock - 1) / kKeyBlock * kKeyBlock;

  for (size_t column = 0; column < count; ++column) {
    const Template& feature = ordered[column];
    const uint64_t hash = hash64(feature.text(), hash64(kSectionNames[index_of(section)]));
    add_to_group(*this, column, LinkGroup::kPlace,
                 [&](uint32_t) { return static_cast<Key>(hash); });
    for (const Atom& atom : feature.atoms) {
      if (atom.repeats()) {
        repeats.push_back({atom, salt_of(atom.text(), hash)});
      } else {
        add_atom(*this, column, atom, salt_of(atom.text(), hash));
      }
    }
    for (const Link link : feature.links) {
      const LinkDigit digit = kLinkDigits[index_of(link)];
      const Key salt = salt_of(kLinkNames[index_of(link)], hash);
      add_to_group(*this, column, digit.group, [&](uint32_t state) {
        return static_cast<Key>(hash_number(state / digit.divisor % digit.values, salt));
      });
    }
  }
}

}  // namespace arcmix
