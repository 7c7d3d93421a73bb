#pragma once

#include "cluster/communicator.h"
#include "neural/network.h"

namespace arcmix {

/// Steps the rows of a network's table that a batch has used, by RMSprop.
///
/// The rows are dealt out to the ranks, and a rank's rows to its `parts`, which threads may take at
/// once. They are dealt in runs of a block, so that no two threads write to one cache line.
class RowDescent {
 public:
  struct Table {
    Matrix<float> weights;
    float* squares;          // A mean for each row.
    Matrix<int8_t> rounded;  // The network's.
  };

  RowDescent(Table table, const Communicator& ranks, size_t parts);

  /// The arguments are those of `DenseWeights::bytes_for`.
  static size_t bytes_for(const NetworkShape& shape, size_t parts, size_t words,
                          size_t rows_of_a_word);

  bool owns(size_t row) const { return part_of_run_[row / kColumnBlock] != kOfAnotherRank; }

  /// Takes the gradients of this rank and of the others, as `Gradient::of_rows` has them.
  void descend(size_t part, std::span<const int16_t> own, std::span<const int16_t> others,
               AdamStep step);
  /// What the other ranks need of the last step, once all its parts are done.
  std::span<const int8_t> changed_rows();
  /// Takes a part of what `changed_rows` gave on the other ranks.
  void take_rows_of_others(size_t part, std::span<const int8_t> changed);

 private:
  static constexpr uint16_t kOfAnotherRank = UINT16_MAX;

  /// One word's use of a row.
  struct Use {
    uint32_t gradient;  // Its place in this rank's gradients and then the others'.
    uint32_t earlier;   // The row's use before this one, from 1; 0 for none.
  };
  struct alignas(kThreadSpacing) Part {
    std::vector<Use> uses;
    std::vector<uint16_t> rows;
    std::vector<const int16_t*> terms;
    std::vector<int8_t> changed;  // Each row's number, and then its bytes.
  };

  void find_uses(size_t part, std::span<const int16_t> gradients, size_t first_place);

  Table table_;
  bool is_shared_;
  std::vector<uint16_t> part_of_run_;
  std::vector<uint32_t> last_use_;  // For each row, while `descend` runs.
  std::vector<Part> parts_;
  std::vector<int8_t> changed_;
};

}  // namespace arcmix
