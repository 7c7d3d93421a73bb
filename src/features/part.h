#pragma once

#include <cstdint>

namespace arcmix {

/// A piece of a tree that gets a score: an arc, or an arc with some of its surroundings. A role
/// that the part does not fill holds `Words::absent()`, as the dependent does when a head stops.
struct Part {
  uint16_t head, dependent, sibling, grandparent, third;
  uint16_t rightwards;
  bool operator==(const Part&) const = default;
};

}  // namespace arcmix
