#include "mixing/dense_weights.h"

#include <map>

#include "base/memory.h"
#include "base/resources.h"
#include "base/slices.h"

namespace arcmix {
namespace {

std::vector<size_t> layer_starts(const NetworkShape& shape) {
  std::vector<size_t> starts{0};
  for (const LayerShape layer : shape.layers) starts.push_back(starts.back() + layer.weights());
  return starts;
}

size_t state_size(const NetworkShape& shape) {
  return 3 * shape.layer_weights() + shape.rows * (shape.row_width + 1);
}

/// One thread's even part of some numbers, in whole blocks.
template <class T>
std::span<T> part_of(std::span<T> all, size_t part, const ThreadPool& pool) {
  return slice_of(all, part, pool.size(), kColumnBlock);
}

/// Adds `more` to `total`, which is for the weights from `first` on, and clears it.
void move_into(std::span<int32_t> total, size_t first, std::span<int32_t> more,
               std::vector<LargeSum>& large) {
  for (size_t i = 0; i < total.size(); ++i) total[i] += std::exchange(more[i], 0);
  set_aside_large(total, first, large);
}

template <class T>
void move_to_end(std::vector<T>& all, std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
  more.clear();
}

}  // namespace

DenseWeights::DenseWeights(Communicator& ranks, ThreadPool& pool, NetworkShape shape)
    : ranks_(ranks),
      pool_(pool),
      shape_(std::move(shape)),
      starts_(layer_starts(shape_)),
      state_(state_size(shape_)),
      network_(shape_),
      rows_({table(), table()[shape_.rows], network_.table()}, ranks, pool.size()) {
  for (size_t rank = 0; rank <= ranks.size(); ++rank)
    slices_.push_back(start_of_slice(starts_.back(), rank, ranks.size(), kColumnBlock));
  constexpr size_t kColumnsInATask = 4 * kColumnBlock;
  for (size_t index = 0; index < shape_.layers.size(); ++index) {
    const size_t outputs = shape_.layers[index].outputs;
    for (size_t first = 0; first < outputs; first += kColumnsInATask)
      columns_.push_back({index, first, std::min(kColumnsInATask, outputs - first)});
  }
  while (gradients_.size() < pool.size()) gradients_.emplace_back(shape_);
}

size_t DenseWeights::bytes_for(const NetworkShape& shape, unsigned threads, size_t words,
                               size_t rows_of_a_word) {
  // The threads' lists, and this rank's with those of the others, each with room to grow.
  constexpr size_t kListsOfRows = 4;
  // A rank receives up to a whole gradient, and all the weights.
  return sizeof(float) * state_size(shape) + shape.bytes() +
         shape.layer_weights() * (sizeof(int16_t) + (threads + 2) * sizeof(int32_t)) +
         kListsOfRows * words * (1 + rows_of_a_word + shape.row_width) * sizeof(int16_t) +
         RowDescent::bytes_for(shape, threads, words, rows_of_a_word);
}

Matrix<float> DenseWeights::layer(size_t index) {
  const auto [inputs, outputs] = shape_.layers[index];
  return {state_.data() + starts_[index], inputs + 1, outputs};
}

void DenseWeights::round_to_bytes() {
  pointwise().to_bytes(table(), Network::kRowUnit, network_.table());
  round_layers();
}

void DenseWeights::round_layers() {
  pool_.run(columns_.size(), [&](size_t task, Worker& worker) {
    const auto [index, first, count] = columns_[task];
    network_.assign(index, layer(index).some_columns(first, count), first, worker.arena);
  });
}

bool DenseWeights::owns(size_t place) const {
  if (place < table_start()) {
    const size_t weight = place % starts_.back();
    return slices_[ranks_.rank()] <= weight && weight < slices_[ranks_.rank() + 1];
  }
  const size_t in_table = place - table_start();
  const size_t weights = shape_.rows * shape_.row_width;
  return rows_.owns(in_table < weights ? in_table / shape_.row_width : in_table - weights);
}

void DenseWeights::gather_state() {
  struct Block {
    size_t place;
    std::array<float, kColumnBlock> numbers;
  };
  // The array has room for the whole of its last block.
  ranks_.relay<Block>(
      [&](auto emit) {
        for (size_t place = 0; !ranks_.is_first() && place < state().size();
             place += kColumnBlock) {
          if (!owns(place)) continue;
          Block block{place, {}};
          std::copy_n(state_.data() + place, kColumnBlock, block.numbers.begin());
          emit(block);
        }
      },
      [&](const Block& block) { std::ranges::copy(block.numbers, state_.data() + block.place); },
      Communicator::Receivers::kFirst);
}

double DenseWeights::descend(const DescentStep& step, std::span<uint64_t> sums) {
  const uint32_t own = ranks_.rank();
  gather_gradients();
  const std::span<int32_t> of_layers = gradients_[0].of_layers();
  const std::span<const int16_t> of_rows = gradients_[0].of_rows();
  ranks_.exchange({Cargo(of_rows, gradients_of_rows_).except_for(own),
                   Cargo(std::span<const LargeSum>(gradients_[0].large_sums()), large_sums_),
                   Cargo(std::span<const int32_t>(of_layers), slices_, gradients_of_slice_, {})
                       .except_for(own)},
                  sums, {});
  pool_.run(pool_.size(), [&](size_t part, Worker& /*worker*/) {
    descend_layers(part, step.layers);
    rows_.descend(part, of_rows, gradients_of_rows_, step.rows);
  });

  const auto clear_gradient = [&] {
    gradients_[0].of_rows().clear();
    gradients_[0].large_sums().clear();
    pool_.run(pool_.size(), [&](size_t part, Worker& /*worker*/) {
      std::ranges::fill(part_of(of_layers, part, pool_), 0);
    });
  };
  const std::span<const float> weights = state().first(starts_.back());
  ranks_.exchange({Cargo(rows_.changed_rows(), new_rows_).except_for(own),
                   Cargo(own_slice_of(weights), new_weights_).except_for(own)},
                  {}, clear_gradient);

  const Stopwatch watch;
  pool_.run(ranks_.size() > 1 ? pool_.size() : 0, [&](size_t part, Worker& /*worker*/) {
    take_weights_of_others(part);
    rows_.take_rows_of_others(part, new_rows_);
  });
  round_layers();
  return watch.seconds();
}

/// Moves the other threads' gradients into the first's. A thread without rows has had no work.
void DenseWeights::gather_gradients() {
  Gradient& all = gradients_[0];
  pool_.run(pool_.size(), [&](size_t part, Worker& /*worker*/) {
    const std::span<int32_t> total = part_of(all.of_layers(), part, pool_);
    for (size_t thread = 1; thread < gradients_.size(); ++thread) {
      Gradient& more = gradients_[thread];
      if (more.of_rows().empty()) continue;
      move_into(total, total.data() - all.of_layers().data(),
                part_of(more.of_layers(), part, pool_), gradients_[part].large_sums());
    }
  });
  for (size_t thread = 1; thread < gradients_.size(); ++thread) {
    move_to_end(all.of_rows(), gradients_[thread].of_rows());
    move_to_end(all.large_sums(), gradients_[thread].large_sums());
  }
}

void DenseWeights::descend_layers(size_t part, AdamStep step) {
  const std::span<int32_t> all = gradients_[0].of_layers();
  const std::span<int32_t> slice = own_slice_of(all);
  const std::span<int32_t> total = part_of(slice, part, pool_);
  const size_t first = total.data() - all.data();
  std::vector<LargeSum> large;
  std::ranges::copy_if(large_sums_, std::back_inserter(large),
                       [&](LargeSum sum) { return sum.weight - first < total.size(); });
  for (std::span<int32_t> rest = gradients_of_slice_; !rest.empty();
       rest = rest.subspan(slice.size())) {
    move_into(total, first, part_of(rest.first(slice.size()), part, pool_), large);
  }
  std::map<uint32_t, int64_t> set_aside;
  for (const auto [weight, value] : large) set_aside[weight] += value;
  for (const auto& [weight, value] : set_aside)
    all[weight] =
        static_cast<int32_t>(std::clamp<int64_t>(all[weight] + value, INT32_MIN, INT32_MAX));

  float* weights = state_.data() + first;
  pointwise().adam(total, step, weights, weights + starts_.back(), weights + 2 * starts_.back());
}

/// They came in order of rank, so this rank's slice belongs between two runs of them.
void DenseWeights::take_weights_of_others(size_t part) {
  const std::span<const float> came = new_weights_;
  const auto take = [&](std::span<const float> run, size_t place) {
    std::ranges::copy(part_of(run, part, pool_),
                      part_of(state().subspan(place, run.size()), part, pool_).begin());
  };
  take(came.first(slices_[ranks_.rank()]), 0);
  take(came.subspan(slices_[ranks_.rank()]), slices_[ranks_.rank() + 1]);
}

}  // namespace arcmix
