#include "base/names.h"

#include <numeric>
#include <utility>
#include <vector>

namespace arcmix {
namespace {

/// Insertions and deletions cost one and a substitution two, so that swapped letters and
/// abbreviations stay close to the name that was meant.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= to.size(); ++i) {
      const size_t best = letter == to[i - 1] ? diagonal : std::min(row[i], row[i - 1]) + 1;
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

}  // namespace

std::string list_names(Names names) {
  std::string list;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 == names.size() ? " or " : ", ";
    list += names[i];
  }
  return list;
}

std::string_view nearest_name(Names names, std::string_view typed) {
  const auto distance = [&](std::string_view name) {
    return std::pair(!name.starts_with(typed), edit_distance(typed, name));
  };
  return *std::min_element(names.begin(), names.end(),
                           [&](auto a, auto b) { return distance(a) < distance(b); });
}

}  // namespace arcmix
