#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "arcmix/treebank.h"

namespace arcmix {

struct ParseOptions {
  /// Keeps each head that is not -1 and each label that is not empty, and finds the best tree
  /// around them. Throws if they have a cycle or two roots.
  bool keep_arcs = false;
  /// Sets the words' probabilities and the sentence's confidence, which parsing otherwise empties.
  /// Throws unless the model `has_confidence`.
  bool confidence = false;
};

/// A trained model. It never changes, so any number of threads may use one at once, and copies
/// share its memory.
class ARCMIX_API Model {
 public:
  static Model load(const std::string& path);

  bool can_tag() const;
  bool can_parse() const;
  /// False for a model from release 1.0, and for one that only tags.
  bool has_confidence() const;

  /// Sets each word's head and label, after filling in missing tags if the model has a tagger.
  /// Throws if tags are needed and missing. Returns warnings, as when the model relies on lemmas or
  /// features and the sentence seems to lack them; usually there are none.
  std::vector<std::string> parse(Sentence& sentence) const;

  /// The same for any number of sentences, and with options.
  std::vector<std::string> parse_all(std::span<Sentence> sentences,
                                     const ParseOptions& options = {}) const;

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
