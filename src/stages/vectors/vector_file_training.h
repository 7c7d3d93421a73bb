// The text format of word2vec, fastText and GloVe.
#pragma once

#include "corpus/line_reader.h"

namespace arcmix {

/// A word's direction, in whole numbers so that all that is learnt from it is the same everywhere.
using Vector = std::span<const int16_t>;
constexpr int32_t kVectorNorm = 1024;
constexpr size_t kMostDimensions = 1024;

/// Has no overflow while one of the two is no longer than kVectorNorm.
inline int32_t dot(Vector one, Vector other) {
  int32_t sum = 0;
  for (size_t i = 0; i < one.size(); ++i) sum += one[i] * other[i];
  return sum;
}

/// A word and its numbers on each line, perhaps after a line with the counts of words and numbers.
class VectorReader {
 public:
  explicit VectorReader(LineReader lines) : lines_(std::move(lines)) {}

  /// False at the end. Throws `file:line: cause` at a bad line, and if the file has no vector.
  bool next();

  /// By the file's first line; 0 if it has no counts.
  uint64_t promised_words() const { return promised_words_; }

  // These last until the next call.
  std::string_view word() const { return word_; }
  /// Of length kVectorNorm, unless it is all zeros.
  Vector vector();

 private:
  bool is_header() const;
  void read_numbers();

  LineReader lines_;
  size_t dimensions_ = 0;
  uint64_t promised_words_ = 0;
  std::string_view word_;
  std::vector<std::string_view> fields_;
  std::vector<float> numbers_;
  std::vector<int16_t> vector_;
};

}  // namespace arcmix
