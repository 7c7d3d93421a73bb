#pragma once

#include <functional>

#include "doc/doc.h"
#include "learn/vectors/vector_file.h"

namespace arcmix {

/// K-means in two levels: broad clusters, and narrow ones within each. Placing a vector so takes a
/// small part of the comparisons that one level would.
class VectorClusters {
 public:
  /// Calls its argument with each vector of a sample, the same each time.
  using Walk = std::function<void(const std::function<void(Vector)>&)>;

  VectorClusters(size_t dimensions, const Walk& walk);

  /// As in Lexeme.
  uint16_t cluster_of(Vector vector) const;

 private:
  /// The means of up to Lexeme::kBranches groups of vectors.
  class Means {
   public:
    explicit Means(size_t dimensions) : dimensions_(dimensions) {}

    size_t nearest(Vector vector) const;
    /// The first vectors become the means; the others join their nearest.
    void add(Vector vector);
    /// Moves each mean to that of the vectors which joined it.
    void update();

   private:
    std::span<int16_t> mean(size_t i) {
      return std::span(means_).subspan(i * dimensions_, dimensions_);
    }

    size_t dimensions_;
    std::vector<int16_t> means_;
    std::vector<int32_t> squares_;  // Of each mean's length.
    std::vector<int32_t> sums_;
    std::vector<int32_t> counts_;
  };

  Means broad_;
  std::vector<Means> narrow_;
};

}  // namespace arcmix
