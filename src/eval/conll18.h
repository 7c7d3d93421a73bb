// The scores of the CoNLL 2018 shared task, which allow a system to split the text its own way.
#pragma once

#include <array>
#include <optional>

#include "eval/word_alignment.h"

namespace arcmix {

class Conll18Table {
 public:
  // clang-format off
  enum Measure : uint8_t {
    kTokens, kSentences, kWords, kUpos, kXpos, kFeats, kAllTags, kLemmas,
    kUas, kLas, kClas, kMlas, kBlex, kRows,
  };
  /// As in JSON, and as the shared task writes them.
  static constexpr std::array<std::string_view, kRows> kNames{
    "tokens", "sentences", "words", "upos", "xpos", "ufeats", "all_tags", "lemmas",
    "uas", "las", "clas", "mlas", "blex",
  };
  static constexpr std::array<std::string_view, kRows> kTitles{
    "Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas",
    "UAS", "LAS", "CLAS", "MLAS", "BLEX",
  };
  // clang-format on

  /// In percent.
  struct Scores {
    double precision, recall, f1;
    std::optional<double> aligned_accuracy;  // Over the paired words, in the rows after kWords.
  };

  void add(const Passage& gold, const Passage& system, const WordAlignment& alignment);

  /// Nothing in the rows from kUas on, unless both sides have trees; nor from kClas on, if only
  /// some of the gold words have labels to tell content words by.
  std::optional<Scores> scores(size_t row) const;

 private:
  struct Counts {
    uint64_t gold = 0;
    uint64_t system = 0;
    uint64_t paired = 0;
    uint64_t right = 0;
  };

  void count_spans(Measure row, const std::vector<TextSpan>& gold,
                   const std::vector<TextSpan>& system);
  void count_words(const Passage& side, uint64_t Counts::*total);
  void count_pair(Measure row, bool right);

  std::array<Counts, kRows> counts_;
  bool has_trees_ = true;
  uint64_t gold_labels_ = 0;
};

}  // namespace arcmix
