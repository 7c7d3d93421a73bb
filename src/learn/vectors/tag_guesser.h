#pragma once

#include "doc/doc.h"
#include "learn/vectors/vector_file.h"

namespace arcmix {

/// An averaged perceptron from a word's vector to its usual tag, of Lexeme::kGuessedTags.
class TagGuesser {
 public:
  TagGuesser(size_t dimensions, size_t tags);

  void learn(Vector vector, size_t tag);
  /// Ends learning.
  void average();

  /// As in Lexeme.
  uint16_t guesses_for(Vector vector) const;

 private:
  using Scores = std::array<int32_t, Lexeme::kGuessedTags>;

  Scores scores_of(Vector vector) const;
  void add(Vector vector, size_t tag, int sign);

  size_t dimensions_;
  size_t tags_;
  std::vector<int16_t> weights_;
  std::vector<int64_t> late_changes_;  // Each change times the steps before it.
  int64_t steps_ = 0;
};

}  // namespace arcmix
