#pragma once

#include <tsl/robin_map.h>
#include <map>
#include "io/tables/sentence.h"

namespace arcmix {

/// What a sample of sentences shows of how they were annotated.
class Conventions {
 public:
  void add(std::span<const Row> sentence);
  uint64_t words() const { return words_; }

  // Each of these says how the other's differ, with the counts, if they plainly do. It speaks of
  // this sample as "here" and of the other as "there".

  /// Each side has common labels that the other next to never uses. Subtypes do not count.
  std::optional<std::string> other_labels(const Conventions& other) const;
  /// Common words that head others on one side never do on the other, as prepositions in the Penn
  /// Treebank and in UD. Neither genre nor word order changes that.
  std::optional<std::string> other_heads(const Conventions& other) const;

 private:
  struct Form {
    uint64_t uses = 0;
    uint64_t as_head = 0;
  };

  /// In percent of the arcs. It adds the commonest of those labels to `examples`.
  uint64_t share_lacking_in(const Conventions& other, std::vector<std::string>& examples) const;

  uint64_t words_ = 0;
  uint64_t labelled_ = 0;
  std::map<std::string, uint64_t, std::less<>> labels_;
  tsl::robin_map<std::string, Form> short_forms_;  // In whole trees.
};

/// Refuses training files that plainly disagree. It compares each sample with the largest before
/// it, and only by their labels, as one model may be meant for several languages.
class LabelAgreement {
 public:
  void add(const TextSentence& sentence);
  /// Judges the sample in hand.
  void judge();

 private:
  Conventions sample_;
  Conventions largest_;
  std::string file_;
  std::string place_;  // Where the sample starts, or its last file.
  std::string largest_place_;
};

}  // namespace arcmix
