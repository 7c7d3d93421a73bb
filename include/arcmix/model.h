#pragma once

#include <memory>
#include <string>
#include <vector>

#include "arcmix/treebank.h"

namespace arcmix {

/// A trained model. It never changes, so any number of threads may use one at once, and copies
/// share its memory.
class ARCMIX_API Model {
 public:
  static Model load(const std::string& path);

  bool can_tag() const;
  bool can_parse() const;

  /// Sets each word's head and label, after filling in missing tags if the model has a tagger.
  /// Throws if tags are needed and missing. Returns warnings, as when the model relies on lemmas or
  /// features and the sentence seems to lack them; usually there are none.
  std::vector<std::string> parse(Sentence& sentence) const;

  /// Tags and parses bare words.
  Sentence parse_words(const std::vector<std::string>& forms) const;

  /// Replaces each word's tags and features. Those that the model does not predict are emptied.
  void tag(Sentence& sentence) const;

 private:
  struct State;
  explicit Model(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace arcmix
