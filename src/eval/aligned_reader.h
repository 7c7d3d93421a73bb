#pragma once

#include "corpus/reader.h"

namespace arcmix {

/// Reads gold data and the output of one or more systems in step. It throws at the first place
/// where their sentences or words differ, naming the line on both sides.
class AlignedReader {
 public:
  using Paths = std::vector<std::string>;

  AlignedReader(const Paths& gold, const std::vector<Paths>& systems, const GivenFormat& given,
                const Warn& warn = {});

  /// Throws if the gold data has no sentence at all.
  bool next();

  const TextSentence& gold() const { return sentences_[0]; }
  const TextSentence& system(size_t index = 0) const { return sentences_[index + 1]; }

 private:
  [[noreturn]] void fail_unequal(size_t index, bool gold_has_more) const;
  void check_words(const TextSentence& output) const;
  void check_trees(size_t index);

  Paths names_;
  std::vector<TextReader> readers_;
  std::vector<TextSentence> sentences_;
  std::vector<bool> has_trees_;
  std::vector<bool> has_several_paths_;
  uint64_t count_ = 0;
};

}  // namespace arcmix
