// Enumerations whose values have names that users type and read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace arcmix {

/// The names of an enumeration's values, in order.
using Names = std::span<const std::string_view>;

template <class Enum>
constexpr size_t index_of(Enum value) {
  return static_cast<size_t>(value);
}

template <class Enum>
std::optional<Enum> find_name(Names names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

/// "a, b or c".
std::string list_names(Names names);

/// The name that takes the fewest edits to reach from `typed`. `names` must not be empty.
std::string_view nearest_name(Names names, std::string_view typed);

}  // namespace arcmix
