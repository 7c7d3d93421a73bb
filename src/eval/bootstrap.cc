#include "eval/bootstrap.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace arcmix {

void PairedBootstrap::add(uint64_t words, uint64_t first_right, uint64_t second_right) {
  sentences_.push_back({static_cast<int32_t>(words),
                        static_cast<int32_t>(second_right) - static_cast<int32_t>(first_right)});
}

PairedBootstrap::Result PairedBootstrap::test(uint32_t samples, uint64_t seed) const {
  const auto difference = [&](auto pick) {
    int64_t words = 0;
    int64_t gain = 0;
    for (size_t i = 0; i < sentences_.size(); ++i) {
      const Sentence& sentence = sentences_[pick(i)];
      words += sentence.words;
      gain += sentence.gain;
    }
    return words == 0 ? 0 : 100 * static_cast<double>(gain) / static_cast<double>(words);
  };
  const double observed = difference([](size_t i) { return i; });

  Random random({seed});
  std::vector<double> resampled(samples);
  for (double& value : resampled) {
    value = difference([&](size_t) { return random.below(sentences_.size()); });
  }
  std::ranges::sort(resampled);
  // Shifted to have no difference on average, how often do the samples show one as large as ours?
  const auto as_large = std::ranges::count_if(
      resampled, [&](double value) { return std::abs(value - observed) >= std::abs(observed); });
  return {observed, resampled[samples / 40], resampled[samples - 1 - samples / 40],
          static_cast<double>(as_large + 1) / (samples + 1)};
}

}  // namespace arcmix
