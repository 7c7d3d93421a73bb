#include "base/characters.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "base/unicode.h"

namespace arcmix {

Decoded decode_beyond_ascii(std::string_view text) {
  int32_t character = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &character);
  return length < 0 ? Decoded{kMalformed, 1} : Decoded{character, static_cast<uint32_t>(length)};
}

void append_utf8(int32_t character, std::string& out) {
  std::array<utf8proc_uint8_t, kMostCharacterBytes> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(character, bytes.data()));
}

std::string to_utf8(std::span<const int32_t> characters) {
  std::string text;
  for (const int32_t character : characters) append_utf8(character, text);
  return text;
}

size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

Visibility visibility_beyond_ascii(int32_t character) {
  constexpr int32_t kBlankBraille = 0x2800;
  const utf8proc_property_t& property = *utf8proc_get_property(character);
  switch (property.category) {
    case UTF8PROC_CATEGORY_ZS:
      return Visibility::kSpace;
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return Visibility::kControl;
    case UTF8PROC_CATEGORY_CF:
      return Visibility::kInvisible;
    default:
      return property.ignorable != 0 || character == kBlankBraille ? Visibility::kInvisible
                                                                   : Visibility::kVisible;
  }
}

size_t cluster_bytes(std::string_view text, size_t most_bytes) {
  auto [last, length] = decode(text);
  if (length == text.size() || (last < 0x80 && decode(text.substr(1)).character < 0x80)) {
    return length;
  }
  if (parts_words(visibility_of(last))) return length;
  int32_t state = 0;
  utf8proc_grapheme_break_stateful(' ', last, &state);  // The state learns only of the second.
  while (length < text.size()) {
    const auto [next, bytes] = decode(text.substr(length));
    if (length + bytes > most_bytes || parts_words(visibility_of(next)) ||
        utf8proc_grapheme_break_stateful(last, next, &state)) {
      break;
    }
    last = next;
    length += bytes;
  }
  return length;
}

char broad_shape_of(int32_t character) {
  if (character == '"' || character == '\'') return '"';
  switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_PI:
    case UTF8PROC_CATEGORY_PF:
      return '"';
    case UTF8PROC_CATEGORY_PS:
      return '(';
    case UTF8PROC_CATEGORY_PE:
      return ')';
    case UTF8PROC_CATEGORY_PD:
      return '-';
    case UTF8PROC_CATEGORY_PC:
    case UTF8PROC_CATEGORY_PO:
      return '.';
    default:
      const int32_t shape = shape_of(character);
      const bool is_class = shape == 'A' || shape == 'a' || shape == 'x' || shape == '0';
      return is_class ? static_cast<char>(shape) : '$';
  }
}

int32_t to_upper(int32_t character) { return utf8proc_toupper(character); }

}  // namespace arcmix
