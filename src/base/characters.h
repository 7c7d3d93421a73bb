// Single Unicode characters, for those who walk through running text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace arcmix {

constexpr int32_t kMalformed = -1;
constexpr int32_t kParagraphSeparator = 0x2029;
constexpr size_t kMostCharacterBytes = 4;

struct Decoded {
  int32_t character;
  uint32_t bytes;
};

Decoded decode_beyond_ascii(std::string_view text);

/// The first character of `text`, which must not be empty. A byte that starts none is kMalformed.
inline Decoded decode(std::string_view text) {
  return static_cast<uint8_t>(text[0]) < 0x80 ? Decoded{text[0], 1} : decode_beyond_ascii(text);
}

/// The same for an entity that is numeric, or is one of XML's five or a typographer's quote, as in
/// `&#39;` and `&amp;`. It has no bytes if the text starts with none.
Decoded decode_entity(std::string_view text);

void append_utf8(int32_t character, std::string& out);
std::string to_utf8(std::span<const int32_t> characters);

size_t count_characters(std::string_view text);

enum class Visibility : uint8_t {
  kVisible,
  kInvisible,  // It may stand inside a word, as a soft hyphen does.
  kSpace,      // Of any width.
  kControl,    // Tabs and line breaks too.
};

Visibility visibility_beyond_ascii(int32_t character);

inline Visibility visibility_of(int32_t character) {
  if (character > ' ' && character < 0x7F) return Visibility::kVisible;
  return character == ' ' ? Visibility::kSpace : visibility_beyond_ascii(character);
}

inline bool parts_words(Visibility visibility) { return visibility >= Visibility::kSpace; }

/// `'` for whatever people type as an apostrophe; any other character as it is.
constexpr int32_t plain_apostrophe(int32_t character) {
  const bool is_one = character == U'’' || character == U'‘' || character == U'ʼ' ||
                      character == U'´' || character == U'＇';
  return is_one ? '\'' : character;
}

}  // namespace arcmix
