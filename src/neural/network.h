// The parts of a network in bytes: a table of embeddings, linear layers, and the layers of an LSTM
// (Hochreiter and Schmidhuber, 1997). What joins them is the business of a stage.
#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "neural/kernels.h"

namespace arcmix {

/// Numbers whose first is on a cache line's start, so that no vector that loads them spans two.
template <class T>
class AlignedArray {
 public:
  AlignedArray() = default;
  /// All numbers start as 0.
  explicit AlignedArray(size_t size) : lines_((size + kPerLine - 1) / kPerLine), size_(size) {}

  T* data() { return reinterpret_cast<T*>(lines_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(lines_.data()); }
  std::span<T> items() { return {data(), size_}; }
  std::span<const T> items() const { return {data(), size_}; }

 private:
  static constexpr size_t kPerLine = 64 / sizeof(T);
  struct alignas(64) Line {
    T items[kPerLine];
  };

  std::vector<Line> lines_;
  size_t size_ = 0;
};

/// Its inputs and outputs are whole blocks. A layer that a network does without has no outputs.
struct LayerShape {
  /// The number of weights, biases included.
  size_t weights() const { return (inputs + 1) * outputs; }

  size_t inputs = 0;
  size_t outputs = 0;
};

struct NetworkShape {
  size_t layer_weights() const;
  size_t weights() const { return layer_weights() + rows * row_width; }
  /// The size of such a Network in a file. In memory it takes up to a quarter more.
  size_t bytes() const;

  size_t rows = 0;
  size_t row_width = 0;
  std::vector<LayerShape> layers;
};

/// Weights of seven bits, with a scale and a bias for each output.
class Linear {
 public:
  explicit Linear(LayerShape shape);

  size_t inputs() const { return shape_.inputs; }
  size_t outputs() const { return shape_.outputs; }

  /// Takes a row of weights for each input, and then a row of biases. Their columns are for the
  /// outputs from `first_output` on, and threads may assign different blocks of those at once.
  void assign(Matrix<const float> weights, size_t first_output = 0);
  /// One of the weights that `assign` took, after its rounding.
  float weight(size_t input, size_t output) const;

  void multiply(Matrix<const int8_t> from, Matrix<int32_t> sums) const {
    multiply_bytes(from, packed(), offsets_.data(), sums);
  }
  /// The scaling for inputs that stand for `gain` times their usual values.
  Scaling scaling(float gain) const { return {scales_.data(), biases_.data(), gain}; }
  /// Multiplies and then scales, which gives the layer's outputs.
  Matrix<float> apply(Matrix<const int8_t> from, float gain, Arena& arena) const;

 private:
  friend class Network;

  Matrix<Packed> packed() {
    return {packed_.data(), inputs() / 4, outputs(), odd_stride(outputs())};
  }
  Matrix<const Packed> packed() const {
    return {packed_.data(), inputs() / 4, outputs(), odd_stride(outputs())};
  }
  bool find_offsets(size_t first_output, size_t count);

  LayerShape shape_;
  AlignedArray<Packed> packed_;
  AlignedArray<int32_t> offsets_;
  AlignedArray<float> scales_;
  AlignedArray<float> biases_;
};

class Network {
 public:
  /// The byte of the table that stands for 1. `sum_rows` halves it to kActivationUnit.
  static constexpr float kRowUnit = 2 * kActivationUnit;

  /// A network with no layers.
  Network() = default;
  /// A network whose weights are all 0.
  explicit Network(const NetworkShape& shape);
  /// From `to_bytes`. Throws if they do not fit the shape.
  Network(const NetworkShape& shape, std::span<const uint8_t> bytes);

  std::vector<uint8_t> to_bytes() const;

  bool empty() const { return layers_.empty(); }
  Linear& layer(size_t index) { return layers_[index]; }
  const Linear& layer(size_t index) const { return layers_[index]; }
  Matrix<int8_t> table() { return {table_.data(), rows_, row_width_}; }
  Matrix<const int8_t> table() const { return {table_.data(), rows_, row_width_}; }

 private:
  /// Calls `visit` with each span that a file holds, in order.
  template <class Self, class Visit>
  static void for_each_part(Self& network, Visit visit);

  size_t rows_ = 0;
  size_t row_width_ = 0;
  AlignedArray<int8_t> table_;
  std::vector<Linear> layers_;
};

/// Backpropagation multiplies every gradient by this, and rounds it to int16 before any product.
/// That clips it at 4.
constexpr float kGradientUnit = 8192;

/// A network, with the transposes of its layers that backpropagation needs.
class TrainedNetwork : public Network {
 public:
  /// The int16 that stands for a weight of 1.
  static constexpr float kTransposeUnit = 2048;

  explicit TrainedNetwork(const NetworkShape& shape);

  /// Sets a part of a layer, as `Linear::assign` does, and of its transpose.
  void assign(size_t index, Matrix<const float> weights, size_t first_output, Arena& arena);

  /// The gradients of a layer's inputs from those of its outputs, times kTransposeUnit.
  Matrix<int32_t> backpropagate(size_t index, Matrix<const int16_t> gradients, Arena& arena) const;

 private:
  std::vector<AlignedArray<Packed>> transposes_;
};

/// A part of one weight's gradient. Few sums grow large, and most of those in the first steps.
struct LargeSum {
  uint32_t weight;
  int32_t value;
};

/// Moves the large ones of `sums`, which are for the weights from `first` on, to a list. That
/// leaves room in 32 bits to add another such sum, or the terms of some hundreds of words.
void set_aside_large(std::span<int32_t> sums, size_t first, std::vector<LargeSum>& large);

/// The gradient of the loss on some sentences. It is in integers, so the sum of several does not
/// depend on how the sentences were shared out.
class alignas(kThreadSpacing) Gradient {
 public:
  explicit Gradient(const NetworkShape& shape);

  /// Adds what follows from a layer's `inputs` and the `gradients` of its outputs.
  void add_to_layer(size_t index, Matrix<const int8_t> inputs, Matrix<const int16_t> gradients,
                    Arena& arena);
  /// Adds the gradient of a sum of `rows` of the table.
  void add_to_rows(std::span<const uint16_t> rows, std::span<const int16_t> gradient);

  /// The layers one after another, each as `Linear::assign` takes it. They are kActivationUnit
  /// times kGradientUnit times the gradient, and lack the gain of the layer's inputs.
  std::span<int32_t> of_layers() { return of_layers_.items(); }
  /// What has been set aside from those.
  std::vector<LargeSum>& large_sums() { return large_sums_; }
  /// For each call of `add_to_rows`: the number of rows, the rows, and the gradient.
  std::vector<int16_t>& of_rows() { return of_rows_; }

 private:
  std::vector<size_t> starts_;
  AlignedArray<int32_t> of_layers_;
  std::vector<LargeSum> large_sums_;
  std::vector<int16_t> of_rows_;
};

/// Sentences that go through a network together, the longest first. A matrix for them has a row for
/// each word, sentence after sentence. No sentence's results depend on its company.
struct SentenceGroup {
  size_t size() const { return starts.size() - 1; }
  size_t words() const { return starts.back(); }
  size_t length_of(size_t sentence) const { return starts[sentence + 1] - starts[sentence]; }
  template <class T>
  Matrix<T> rows_of(size_t sentence, Matrix<T> all) const {
    return all.some_rows(starts[sentence], length_of(sentence));
  }

  std::span<const uint32_t> starts;  // Each sentence's first row, and then the end.
};

/// Hides a share of a layer's inputs, the same for all words of a sentence (Gal and Ghahramani,
/// 2016).
struct Dropout {
  /// What makes up for the hidden inputs.
  float gain() const { return 100 / static_cast<float>(100 - percent); }
  /// A row for each sentence, with 0 for a hidden input and -1 for the others.
  Matrix<const int8_t> masks(size_t layer, size_t inputs, Arena& arena) const;

  uint32_t percent = 0;
  std::span<const uint32_t> seeds{};  // For each sentence. Empty for no dropout at all.
};

void apply_mask(std::span<int8_t> inputs, const int8_t* mask);

/// The layer's Linear has a word's inputs and then the outputs for the word before.
class Recurrence {
 public:
  enum Direction : uint8_t { kLeftToRight, kRightToLeft };

  Recurrence() = default;
  /// With `learns`, it keeps all steps in the arena for `backpropagate`.
  Recurrence(size_t layer, Direction direction, const SentenceGroup& group, const Dropout& dropout,
             bool learns);

  void run(const Network& network, Matrix<const int8_t> inputs, Matrix<int8_t> outputs,
           Arena& arena);

  /// Adds to `input_gradients` and to `gradient`.
  void backpropagate(const TrainedNetwork& network, Matrix<const float> output_gradients,
                     Matrix<float> input_gradients, Gradient& gradient, Arena& arena) const;

 private:
  /// How many sentences reach a step. They are the first.
  size_t sentences_at(size_t step) const;
  size_t word_at(size_t step, size_t sentence) const {
    return direction_ == kLeftToRight ? group_.starts[sentence] + step
                                      : group_.starts[sentence + 1] - 1 - step;
  }

  size_t layer_ = 0;
  Direction direction_ = kLeftToRight;
  SentenceGroup group_;
  Dropout dropout_;
  bool learns_ = false;
  Matrix<const int8_t> masks_;
  // With `learns`, these have the rows of each step after those of the last.
  Matrix<int8_t> joined_;
  Matrix<int32_t> sums_;
  Matrix<float> cells_;  // They start with a row of zeros for each sentence.
};

}  // namespace arcmix
