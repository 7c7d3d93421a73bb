#include "eval/breakdown.h"

#include <fmt/format.h>

namespace arcmix {
namespace {

/// `limits` are the greatest lengths of all groups but the last.
std::pair<size_t, std::string> length_group(size_t length, std::initializer_list<size_t> limits) {
  size_t least = 1;
  for (const size_t most : limits) {
    if (length <= most) {
      return {least, least == most ? std::to_string(most) : fmt::format("{}-{}", least, most)};
    }
    least = most + 1;
  }
  return {least, fmt::format("{}+", least)};
}

}  // namespace

void Breakdown::add(std::span<const Row> gold, std::span<const Row> system, Convention convention) {
  for (size_t i = 0; i < gold.size(); ++i) {
    const Verdict verdict = judge(gold[i], system[i], convention);
    if (!verdict.scored) continue;
    Line& row = rows_[group_of(gold, i, convention)];
    ++row.words;
    row.heads += verdict.head ? 1 : 0;
    row.labelled_heads += verdict.head && verdict.label ? 1 : 0;
  }
}

std::vector<Breakdown::Line> Breakdown::rows() const {
  std::vector<Line> rows;
  if (rows_.size() == 1 && rows_.begin()->first.second.empty()) return rows;
  for (const auto& [group, row] : rows_) {
    rows.push_back(row);
    rows.back().name = group.second.empty() ? "_" : group.second;
  }
  if (grouping_ == Grouping::kLabel || grouping_ == Grouping::kTag) {
    std::ranges::stable_sort(rows, std::greater(),
                             [](const Line& row) { return row.words - row.labelled_heads; });
  }
  return rows;
}

Breakdown::Group Breakdown::group_of(std::span<const Row> gold, size_t index,
                                     Convention convention) const {
  const Row& token = gold[index];
  switch (grouping_) {
    case Grouping::kLabel:
      return {0, std::string(scored_label(token.label, convention))};
    case Grouping::kTag:
      return {0, std::string(token.upos.empty() ? token.xpos : token.upos)};
    case Grouping::kArcLength:
      if (token.head == 0) return {0, "root"};
      return length_group(std::abs(token.head - static_cast<int>(index + 1)), {1, 2, 3, 6, 10});
    default:
      return length_group(gold.size(), {10, 20, 30, 40, 50});
  }
}

}  // namespace arcmix
