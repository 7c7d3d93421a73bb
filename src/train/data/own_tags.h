#pragma once

#include <tsl/robin_set.h>
#include <span>
#include "doc/inventory.h"
#include "doc/row.h"

namespace arcmix {

/// The tags and labels that a model is to have, for making another source's words fit them.
class OwnTags {
 public:
  void add(const std::vector<Analysis>& analyses, const std::vector<Label>& labels);
  void add_lemmas(std::span<const Row> sentence);

  struct Emptied {
    bool tag;
    bool label;
    bool lemma;
  };
  /// Empties each of the word's tags, and its label, that the model lacks, and a lemma where
  /// `add_lemmas` has seen only others for the form and tag. A tag in the other of the two columns,
  /// where some formats have it, is moved.
  Emptied conform(Row& word) const;

 private:
  bool has(std::string_view upos, std::string_view xpos) const;

  tsl::robin_set<uint64_t> tags_;  // Each pair, and either of its two alone.
  tsl::robin_set<uint64_t> labels_;
  tsl::robin_set<uint64_t> lemmas_;  // Each form with its tag, alone and with each of its lemmas.
  bool has_upos_ = false;
  bool has_xpos_ = false;
  bool has_feats_ = false;
};

}  // namespace arcmix
