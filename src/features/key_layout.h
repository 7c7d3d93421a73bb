#pragma once

#include <vector>

#include "features/key_kernels.h"
#include "features/templates.h"

namespace arcmix {

/// One section's templates, arranged for making keys without strings.
///
/// A feature's key is the XOR of its template's hash and of each item's value times an odd salt of
/// that template and item. So whatever one word, or one state of a link group, adds to the keys of
/// all templates is a row that is made once, and a part's keys are the XOR of a few such rows.
struct KeyLayout {
  /// What the single-valued atoms of one role add.
  struct RoleInputs {
    Role role;
    Projection projection;
  };

  /// A row for each state of a group. Those of kPlace hold the templates' own hashes too.
  struct GroupRows {
    LinkGroup group;
    std::vector<Key> rows;
  };

  /// A template that gives a key for each value of `atom`: its column XOR the value times `salt`.
  struct Repeat {
    Atom atom;
    Key salt;
  };

  KeyLayout(const TemplateSet& templates, Section section);

  bool empty() const { return count == 0; }

  size_t count = 0;   // Templates: first those with a single key, then the repeats.
  size_t single = 0;  // Templates with a single key.
  size_t width = 0;   // `count` in whole blocks.
  std::vector<RoleInputs> roles;
  std::vector<GroupRows> groups;
  std::vector<Repeat> repeats;
};

}  // namespace arcmix
