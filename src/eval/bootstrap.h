#pragma once

#include <cstdint>
#include <vector>

namespace arcmix {

/// A paired bootstrap test (Koehn, 2004) of the difference between two systems, over sentences.
class PairedBootstrap {
 public:
  struct Result {
    double difference;  // Second less first, in points.
    double low, high;   // The 95% interval.
    double p_value;     // Two-sided.
  };

  /// A sentence's scored words, and how many of them each system got right.
  void add(uint64_t words, uint64_t first_right, uint64_t second_right);

  /// The same for the same seed. Needs at least one sentence.
  Result test(uint32_t samples, uint64_t seed) const;

 private:
  struct Sentence {
    int32_t words;
    int32_t gain;
  };
  std::vector<Sentence> sentences_;
};

}  // namespace arcmix
