#pragma once

#include <deque>

#include "cluster/communicator.h"
#include "mixing/row_descent.h"
#include "neural/network.h"

namespace arcmix {

/// The sizes of one step of gradient descent.
struct DescentStep {
  AdamStep layers;
  AdamStep rows;
};

/// The weights of a network that is being trained.
///
/// Every rank has the whole network in bytes, and each thread adds up a Gradient of its own against
/// that. A rank also owns a slice of the layers' weights and a share of the table's rows. It sums
/// the gradient for those, steps them in floats, and sends the results to the others. The layers
/// learn by Adam, from exact sums that are then clipped to 32 bits, and the rows of the table that
/// were used by RMSprop.
class DenseWeights {
 public:
  /// All weights start as 0.
  DenseWeights(Communicator& ranks, ThreadPool& pool, NetworkShape shape);

  /// A step has at most `words` on all ranks together, each with at most `rows_of_a_word`.
  static size_t bytes_for(const NetworkShape& shape, unsigned threads, size_t words,
                          size_t rows_of_a_word);

  const NetworkShape& shape() const { return shape_; }

  // All ranks must make the same changes through these three, and then call `round_to_bytes`.
  Matrix<float> layer(size_t index);
  Matrix<float> table() { return {state_.data() + table_start(), shape_.rows, shape_.row_width}; }
  /// The weights and the moments, which is all that a checkpoint needs.
  std::span<float> state() { return state_.items(); }
  void round_to_bytes();
  /// A collective. A step keeps only a rank's own part of `state` up to date, and this brings all
  /// parts to the first rank.
  void gather_state();

  const TrainedNetwork& network() const { return network_; }
  Gradient& gradient_of(const Worker& worker) { return gradients_[worker.number]; }

  /// A collective, of two trips. Steps against the sum of all gradients, and clears them. It adds
  /// up `sums` over the ranks on the way. Returns the seconds of the part that every rank repeats.
  double descend(const DescentStep& step, std::span<uint64_t> sums = {});

 private:
  /// Some outputs of a layer, which one task rounds to bytes.
  struct Columns {
    size_t layer, first, count;
  };

  size_t table_start() const { return 3 * starts_.back(); }
  template <class T>
  std::span<T> own_slice_of(std::span<T> all) const {
    return all.first(slices_[ranks_.rank() + 1]).subspan(slices_[ranks_.rank()]);
  }
  /// Whether this rank keeps the block of `state` that starts there up to date.
  bool owns(size_t place) const;

  void gather_gradients();
  /// The rank's slice is shared among its threads, and this takes one thread's part.
  void descend_layers(size_t part, AdamStep step);
  void take_weights_of_others(size_t part);
  void round_layers();

  Communicator& ranks_;
  ThreadPool& pool_;
  NetworkShape shape_;
  // These two are places among the layers' weights, and each ends with their end.
  std::vector<size_t> starts_;  // Of each layer.
  std::vector<size_t> slices_;  // Of each rank.
  std::vector<Columns> columns_;
  /// The layers' weights, their means and their mean squares; the table, and its mean squares.
  AlignedArray<float> state_;
  TrainedNetwork network_;
  std::deque<Gradient> gradients_;
  RowDescent rows_;

  // What the other ranks sent.
  std::vector<int16_t> gradients_of_rows_;
  std::vector<int32_t> gradients_of_slice_;
  std::vector<LargeSum> large_sums_;  // With this rank's own.
  std::vector<int8_t> new_rows_;
  std::vector<float> new_weights_;
};

}  // namespace arcmix
