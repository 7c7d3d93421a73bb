#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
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
  /// Replaces the tags that the words have, as `Model::tag` does.
  bool retag = false;
};

/// How raw text shows where its sentences end.
enum class TextLayout : std::uint8_t {
  kParagraphs,  ///< It does not, but for the blank lines between paragraphs.
  kLines,       ///< Each line is a sentence.
};

class LoadedModel;

/// A trained model. It never changes, so any number of threads may use one at once, and copies
/// share its memory.
class ARCMIX_API Model {
 public:
  /// `exceptions` may name a file of tokens to keep whole, as for `arcmix parse --exceptions`.
  static Model load(const std::string& path, const std::string& exceptions = "");
  /// From the contents of a model's file. `name` is what messages call it.
  static Model from_bytes(std::string_view bytes, const std::string& name = "<model>");

  bool can_tokenise() const;
  bool can_tag() const;
  bool can_lemmatise() const;
  bool can_parse() const;
  /// False for a model from release 1.0, and for one that only tags.
  bool has_confidence() const;

  /// Splits raw text into sentences of bare words with their offsets. Written as CoNLL-U, they keep
  /// the text's spacing and its multiword tokens. Throws for a script that the model never saw.
  std::vector<Sentence> tokenise(std::string_view text,
                                 TextLayout layout = TextLayout::kParagraphs) const;

  /// Sets each word's head and label, after filling in any missing tags and lemmas that it can.
  /// Throws if tags or features are needed and missing. Returns warnings, as when the model relies
  /// on lemmas and the sentence seems to lack them; usually there are none.
  std::vector<std::string> parse(Sentence& sentence) const;

  /// The same with options, and for many sentences, which is faster from a few thousand words on.
  /// A warning comes once for them all.
  std::vector<std::string> parse_all(std::span<Sentence> sentences,
                                     const ParseOptions& options = {}) const;

  /// Tags and parses bare words.
  Sentence parse_words(const std::vector<std::string>& forms) const;

  /// Replaces each word's tags and features. Those that the model does not predict are emptied.
  /// A model with a lemmatiser replaces the lemmas too.
  void tag(Sentence& sentence) const;

 private:
  explicit Model(std::shared_ptr<const LoadedModel> state);

  std::shared_ptr<const LoadedModel> state_;
};

}  // namespace arcmix
