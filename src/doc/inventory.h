#pragma once

#include <tsl/robin_map.h>
#include <string>
#include <vector>
#include "base/hash.h"
#include "doc/alphabet.h"
#include "doc/tags.h"

namespace arcmix {

/// The tags of a word taken together.
struct Analysis {
  std::string upos, xpos, feats;
  uint64_t count = 0;
  uint64_t with_lemma = 0;
};

struct Label {
  std::string name;
  uint64_t on_root = 0;
  uint64_t on_others = 0;
};

/// The characters, tags and labels that a model knows, as a Doc's words point to them. Threads may
/// share one.
class Inventory {
 public:
  /// The lists must outlive it.
  Inventory(const TagSchema& schema, const std::vector<Analysis>& analyses,
            const std::vector<Label>& labels,
            std::shared_ptr<const Alphabet> alphabet = std::make_shared<Alphabet>());

  const Alphabet& alphabet() const { return *alphabet_; }
  const TagSchema& schema() const { return schema_; }

  /// What a word gets if the model predicts the analysis: only the columns of the schema.
  const Tags& predicted(size_t analysis) const { return tags_[analysis]; }
  size_t analyses() const { return tags_.size(); }
  const Relation& relation(size_t label) const { return relations_[label]; }

  static uint64_t hash_of(std::string_view upos, std::string_view xpos, std::string_view feats) {
    return hash64(feats, hash64(xpos, hash64(upos)));
  }
  /// By `hash_of` its columns; kUnlisted if there is none.
  uint16_t find_analysis(uint64_t hash) const;
  uint16_t find_label(std::string_view name) const;

 private:
  TagSchema schema_;
  std::shared_ptr<const Alphabet> alphabet_;
  std::vector<Tags> tags_;
  std::vector<Relation> relations_;
  tsl::robin_map<uint64_t, uint16_t> analysis_ids_;
  tsl::robin_map<std::string_view, uint16_t> label_ids_;
};

}  // namespace arcmix
