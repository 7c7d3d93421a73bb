// How a treebank records the text that its words came from.
#pragma once

#include <optional>
#include <span>

#include "base/strings.h"
#include "io/tables/sentence.h"

namespace arcmix {

/// What follows a token.
enum class Gap : uint8_t { kNone, kSpace, kParagraph };

/// A token as it stands in the text: one word, or a multiword token.
struct SurfaceToken {
  std::string_view form;
  uint32_t words = 1;
  Gap gap = Gap::kSpace;
  std::string_view misc{};
};

/// A sentence's tokens, which point into it. Its own lines cannot show that a paragraph follows.
struct Surface {
  void read(const TextSentence& sentence);

  std::vector<SurfaceToken> tokens;
  bool starts_document = false;
  bool starts_paragraph = false;
  bool shows_spacing = false;  // By `# text` or in MISC. Otherwise its spaces are only a guess.
};

/// A sentence's tokens, between the last few before it and the first few after it.
struct Excerpt {
  std::span<const SurfaceToken> tokens;
  size_t first = 0;  // The sentence's own are from here up to `end`.
  size_t end = 0;
};

/// The value of `name=value` in a MISC column.
std::optional<std::string_view> find_in_misc(std::string_view misc, std::string_view name);

/// A token's place in its file, in Unicode characters.
struct CharacterRange {
  uint64_t start;
  uint64_t end;
};

/// From the TokenRange in a MISC column.
std::optional<CharacterRange> token_range(std::string_view misc);

/// As in SpacesAfter: `\s`, `\t`, `\r`, `\n`, `\p` for a bar and `\\`, and `\u00A0` or the like for
/// other spaces and control characters.
void append_escaped(std::string_view spaces, std::string& out);
std::string unescape_spaces(std::string_view escaped);

/// Whether white space has a blank line or a paragraph separator.
bool ends_paragraph(std::string_view spaces);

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
