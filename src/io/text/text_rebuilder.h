#pragma once

#include "io/tables/spacing.h"

namespace arcmix {

/// Writes the text that a treebank came from. White space that MISC spells out comes as it is.
/// Otherwise a blank line parts paragraphs, documents and files, and a line feed ends the last.
class TextRebuilder {
 public:
  /// The white space after a sentence waits for the next, or for `finish`.
  void add(const TextSentence& sentence, std::string& out);
  void finish(std::string& out) const;

  /// Whether any sentence showed its spacing.
  bool saw_spacing() const { return saw_spacing_; }

 private:
  void append_gap_before(const TextSentence& sentence, std::string& out) const;

  Surface surface_;
  std::optional<std::string> file_;  // Of the last sentence.
  std::string gap_;                  // After it.
  bool gap_is_spelt_out_ = false;
  bool saw_spacing_ = false;
};

}  // namespace arcmix
