// Enumerations whose values have names that users type and read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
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

/// "1 word" or "2 words".
std::string count_of(uint64_t count, std::string_view noun);

/// The name that `typed` most likely misspells or shortens; empty if it resembles none.
std::string_view nearest_name(Names names, std::string_view typed);

/// "did you mean NAME?", with `prefix` before the nearest name; `otherwise` if there is none.
std::string suggest_name(Names names, std::string_view typed, std::string_view otherwise,
                         std::string_view prefix = "");

/// An option's name or value as a JSON key: `arc_length` for `arc-length`.
std::string json_key(std::string_view name);

}  // namespace arcmix
