#include "format/checkpoint.h"

#include "input.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace arcmix;
  constexpr uint64_t kRoom = 20000;
  static Communicator ranks;
  static SharedWeights weights(ranks, {kRoom, 0, 0});
  return allow_refusal([&] {
    CheckpointReader reader(sealed_file_with(as_text(data, size)));
    if (reader.run().max_weights > kRoom) return;
    weights.clear();
    reader.restore(weights);
    weights.snapshot(true, kRoom, INT16_MAX);
  });
}
