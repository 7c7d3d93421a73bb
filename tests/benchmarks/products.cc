// The LSTM's matrix products beside oneDNN's. Run it with OMP_NUM_THREADS=1. The arguments are
// rows, terms and columns, and the counter is in multiplications a second.
#include <benchmark/benchmark.h>

#include <dnnl.hpp>

#include "neural/network.h"

namespace arcmix {
namespace {

struct Sizes {
  explicit Sizes(const benchmark::State& state)
      : rows(state.range(0)), terms(state.range(1)), columns(state.range(2)) {}

  size_t rows, terms, columns;
};

template <class Work>
void time_product(benchmark::State& state, Work work) {
  for ([[maybe_unused]] auto iteration : state) {
    work();
    benchmark::ClobberMemory();
  }
  const auto [rows, terms, columns] = Sizes(state);
  state.counters["rate"] = {static_cast<double>(rows * terms * columns),
                            benchmark::Counter::kIsIterationInvariantRate};
}

void product_of_bytes(benchmark::State& state) {
  const Sizes size(state);
  Arena arena;
  const Linear layer({size.terms, size.columns});
  const auto inputs = Matrix<int8_t>::zeros(size.rows, size.terms, arena);
  const Matrix<int32_t> sums(size.rows, size.columns, arena);
  time_product(state, [&] { layer.multiply(inputs, sums); });
}

/// A Packed holds `kTermsInOne` terms.
template <class T, size_t kTermsInOne>
void product_of(benchmark::State& state) {
  const Sizes size(state);
  Arena arena;
  const auto left = Matrix<T>::zeros(size.rows, size.terms / kTermsInOne, arena);
  const auto right = Matrix<T>::zeros(left.columns, odd_stride(size.columns), arena);
  const auto sums = Matrix<T>::zeros(size.rows, size.columns, arena);
  time_product(state, [&] {
    add_product({left.data, left.stride, 1}, right.some_columns(0, size.columns), sums);
  });
}

/// It chooses the layout of the weights, and compiles its kernel, before the clock starts.
template <bool kOfBytes>
void product_in_onednn(benchmark::State& state) {
  using Type = dnnl::memory::data_type;
  using Layout = dnnl::memory::format_tag;
  const int64_t rows = state.range(0), terms = state.range(1), columns = state.range(2);
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const dnnl::matmul::primitive_desc plan(
      {{{rows, terms}, kOfBytes ? Type::u8 : Type::f32, Layout::ab},
       {{terms, columns}, kOfBytes ? Type::s8 : Type::f32, Layout::any},
       {{rows, columns}, kOfBytes ? Type::s32 : Type::f32, Layout::ab}},
      engine);
  const auto zeros = [&](const dnnl::memory::desc& shape) {
    dnnl::memory memory(shape, engine);
    std::fill_n(static_cast<char*>(memory.get_data_handle()), shape.get_size(), 0);
    return memory;
  };
  const dnnl::matmul product(plan);
  const std::unordered_map<int, dnnl::memory> arguments{
      {DNNL_ARG_SRC, zeros(plan.src_desc())},
      {DNNL_ARG_WEIGHTS, zeros(plan.weights_desc())},
      {DNNL_ARG_DST, zeros(plan.dst_desc())}};
  time_product(state, [&] { product.execute(stream, arguments); });
}

/// A step of the upper recurrent layer at widths 64 and 128, for a full group and for one sentence.
void steps(benchmark::internal::Benchmark* timed) {
  timed->Args({24, 192, 256})->Args({24, 384, 512})->Args({1, 192, 256});
}

/// That layer's gradient, over 256 words.
void gradients(benchmark::internal::Benchmark* timed) { timed->Args({192, 256, 256}); }

/// The arcs of a sentence.
void arcs(benchmark::internal::Benchmark* timed) { timed->Args({27, 32, 32}); }

BENCHMARK(product_of_bytes)->Apply(steps);
BENCHMARK(product_in_onednn<true>)->Apply(steps);
BENCHMARK(product_of<Packed, 2>)->Apply(gradients);
BENCHMARK(product_of<float, 1>)->Apply(arcs);
BENCHMARK(product_in_onednn<false>)->Apply(gradients)->Apply(arcs);

}  // namespace
}  // namespace arcmix
