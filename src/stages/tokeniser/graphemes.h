#pragma once

#include <span>
#include <string_view>

#include "base/arena.h"

namespace arcmix {

/// A grapheme cluster, or all the white space between two. Composed and decomposed accents read
/// alike, and so do all apostrophes.
struct Grapheme {
  bool is_space() const { return shape == ' '; }
  bool is_letter() const { return shape == 'a' || shape == 'A' || shape == 'x'; }
  bool is_alphanumeric() const { return is_letter() || shape == '0'; }
  /// Its shape, or for punctuation and symbols the character itself.
  uint32_t mark() const { return is_alphanumeric() ? shape : symbol; }

  uint32_t begin;  // In bytes.
  uint32_t end;
  uint32_t symbol;  // In lower case, and `0` for any digit.
  char shape;       // See `broad_shape_of`.
};

/// Some graphemes, by their places.
struct Range {
  int size() const { return end - begin; }
  bool operator==(const Range&) const = default;

  int begin;
  int end;
};

/// A text as the tokeniser sees it. It starts and ends with a visible grapheme, and invisible ones
/// are left out.
class Graphemes {
 public:
  /// So many spaces lie beyond either end.
  static constexpr int kMargin = 4;
  /// A longer grapheme is cut.
  static constexpr size_t kMostBytes = 1024;

  Graphemes(std::string_view text, Arena& arena);

  int size() const { return size_; }
  const Grapheme& operator[](int place) const { return graphemes_[place + kMargin]; }
  std::string_view text(Range range) const {
    const uint32_t begin = (*this)[range.begin].begin;
    return text_.substr(begin, (*this)[range.end - 1].end - begin);
  }

  /// Of the symbols, in constant time. Only the end of a very long range counts.
  uint64_t hash(Range range) const;
  /// Of its first few marks, with repeats left out: `Aa-0` for `Mig-29`.
  uint64_t pattern(Range range) const;

 private:
  std::string_view text_;
  std::span<Grapheme> graphemes_;
  std::span<uint64_t> prefix_hashes_;
  int size_ = 0;
};

}  // namespace arcmix
