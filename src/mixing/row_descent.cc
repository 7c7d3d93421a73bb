#include "mixing/row_descent.h"

#include <cstring>

#include "base/slices.h"

namespace arcmix {

RowDescent::RowDescent(Table table, const Communicator& ranks, size_t parts)
    : table_(table),
      is_shared_(ranks.size() > 1),
      part_of_run_(whole_blocks(table.weights.rows) / kColumnBlock, kOfAnotherRank),
      last_use_(table.weights.rows),
      parts_(parts) {
  for (size_t run = ranks.rank(); run < part_of_run_.size(); run += ranks.size())
    part_of_run_[run] = static_cast<uint16_t>(run / ranks.size() % parts);
}

/// Every list has room to grow. The changed rows stand in the parts' lists, and then in this rank's
/// or in those that came.
size_t RowDescent::bytes_for(const NetworkShape& shape, size_t parts, size_t words,
                             size_t rows_of_a_word) {
  const size_t uses = words * rows_of_a_word;
  const size_t terms = words * std::min(parts, rows_of_a_word);
  const size_t changed = std::min(uses, shape.rows) * (shape.row_width + 2 * sizeof(uint16_t));
  return shape.rows * sizeof(uint32_t) +
         2 * (uses * sizeof(Use) + terms * sizeof(void*) + 2 * changed);
}

void RowDescent::find_uses(size_t part, std::span<const int16_t> gradients, size_t first_place) {
  Part& own = parts_[part];
  for (size_t at = 0; at < gradients.size(); at += table_.weights.columns) {
    const std::span<const int16_t> rows = gradients.subspan(at + 1, gradients[at]);
    at += 1 + rows.size();
    for (const int16_t number : rows) {
      const auto row = static_cast<uint16_t>(number);
      if (part_of_run_[row / kColumnBlock] != part) continue;
      if (last_use_[row] == 0) own.rows.push_back(row);
      own.uses.push_back({static_cast<uint32_t>(first_place + at), last_use_[row]});
      last_use_[row] = static_cast<uint32_t>(own.uses.size());
    }
  }
}

void RowDescent::descend(size_t part, std::span<const int16_t> own, std::span<const int16_t> others,
                         AdamStep step) {
  auto& [uses, rows, terms, changed] = parts_[part];
  uses.clear();
  rows.clear();
  changed.clear();
  find_uses(part, own, 0);
  find_uses(part, others, own.size());

  const Pointwise& functions = pointwise();
  const auto [weights, squares, rounded] = table_;
  for (size_t i = 0; i < rows.size(); ++i) {
    constexpr size_t kRowsAhead = 4;
    const float* later = weights[rows[std::min(i + kRowsAhead, rows.size() - 1)]];
    for (size_t at = 0; at < weights.columns; at += kColumnBlock) prefetch_line(later + at);
    const uint16_t row = rows[i];
    terms.clear();
    for (uint32_t use = std::exchange(last_use_[row], 0); use != 0; use = uses[use - 1].earlier) {
      const size_t place = uses[use - 1].gradient;
      terms.push_back(place < own.size() ? &own[place] : &others[place - own.size()]);
    }
    functions.rmsprop(terms, step, weights.row(row), squares[row]);
    functions.to_bytes(weights.some_rows(row, 1), Network::kRowUnit, rounded.some_rows(row, 1));
    if (!is_shared_) continue;
    const auto number = std::bit_cast<std::array<int8_t, sizeof row>>(row);
    changed.insert(changed.end(), number.begin(), number.end());
    changed.insert(changed.end(), rounded[row], rounded[row] + rounded.columns);
  }
}

std::span<const int8_t> RowDescent::changed_rows() {
  changed_.clear();
  for (const Part& part : parts_)
    changed_.insert(changed_.end(), part.changed.begin(), part.changed.end());
  return changed_;
}

void RowDescent::take_rows_of_others(size_t part, std::span<const int8_t> changed) {
  const size_t width = table_.rounded.columns;
  const size_t stride = sizeof(uint16_t) + width;
  const std::span<const int8_t> own = slice_of(changed, part, parts_.size(), stride);
  for (size_t at = 0; at < own.size(); at += stride) {
    uint16_t row = 0;
    std::memcpy(&row, &own[at], sizeof row);
    std::copy_n(&own[at + sizeof row], width, table_.rounded[row]);
  }
}

}  // namespace arcmix
