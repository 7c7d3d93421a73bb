// Word vectors in the text format of word2vec, fastText and GloVe, and what a model keeps of one:
// its cluster, its code, and the tags that it suggests.
#pragma once

#include <functional>

#include "doc/doc.h"
#include "io/files/line_reader.h"

namespace arcmix {

/// A word's direction, in whole numbers so that all that is learnt from it is the same everywhere.
using Vector = std::span<const int16_t>;
constexpr int32_t kVectorNorm = 1024;
constexpr size_t kMostDimensions = 1024;

/// The name of a file's `VectorReader::fingerprint` in a run's identity.
constexpr std::string_view kVectorsFingerprint = "vectors.fingerprint";

/// Has no overflow while one of the two is no longer than kVectorNorm.
inline int32_t dot(Vector one, Vector other) {
  int32_t sum = 0;
  for (size_t i = 0; i < one.size(); ++i) sum += one[i] * other[i];
  return sum;
}

/// A word and its numbers on each line, perhaps after a line with the counts of words and numbers.
class VectorReader {
 public:
  /// Throws, saying what it is, if the file starts as an archive or a binary model does.
  explicit VectorReader(LineReader lines);

  /// False at the end. Throws `file:line: cause` at a bad line, and if the file has no vector or
  /// is cut short. A word may be empty, or hold anything but a line break.
  bool next();

  /// In place of `next`, for a caller that wants only the fingerprint.
  std::optional<std::string_view> next_line();

  /// A hash of the lines so far, however they were stored.
  uint64_t fingerprint() const { return fingerprint_; }

  // These last until the next call.
  std::string_view word() const { return word_; }
  /// The word's vector, of length kVectorNorm unless it is all zeros.
  Vector vector();

 private:
  bool is_header() const;
  size_t count_dimensions(bool word_is_blank) const;
  bool read_line(std::string_view line);
  void read_numbers(bool word_is_blank);
  void check_whole() const;

  LineReader lines_;
  size_t dimensions_ = 0;
  uint64_t promised_words_ = 0;
  uint64_t words_ = 0;
  uint64_t words_ending_in_numbers_ = 0;
  bool ends_in_bare_word_ = false;
  uint64_t fingerprint_ = 0;
  std::string_view word_;
  std::vector<std::string_view> fields_;
  std::vector<float> numbers_;
  std::vector<int16_t> vector_;
};

/// Calls its argument with each vector of a sample, the same each time.
using VectorWalk = std::function<void(const std::function<void(Vector)>&)>;

/// The means of up to so many groups of vectors.
class Means {
 public:
  Means(size_t dimensions, size_t groups) : dimensions_(dimensions), groups_(groups) {}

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
  size_t groups_;
  std::vector<int16_t> means_;
  std::vector<int32_t> squares_;  // Of each mean's length.
  std::vector<int32_t> sums_;
  std::vector<int32_t> counts_;
};

/// K-means in two levels: broad clusters, and narrow ones within each. Placing a vector so takes a
/// small part of the comparisons that one level would.
class VectorClusters {
 public:
  VectorClusters(size_t dimensions, const VectorWalk& walk);

  /// The `cluster` that `Lexeme::set_vector` takes.
  uint16_t cluster_of(Vector vector) const;

 private:
  Means broad_;
  std::vector<Means> narrow_;
};

/// Product quantisation (Jégou, Douze and Schmid, 2011): k-means on each slice of the vectors.
class VectorCodes {
 public:
  VectorCodes(size_t dimensions, const VectorWalk& walk);

  Lexeme::VectorCode code_of(Vector vector) const;

 private:
  static constexpr size_t kSlices = 2 * sizeof(Lexeme::VectorCode);

  std::vector<Means> by_slice_;
};

/// An averaged perceptron from a word's vector to its usual tag, of Lexeme::kGuessedTags.
class TagGuesser {
 public:
  TagGuesser(size_t dimensions, size_t tags);

  void learn(Vector vector, size_t tag);
  /// Ends learning.
  void average();

  /// The `guesses` that `Lexeme::set_vector` takes.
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
