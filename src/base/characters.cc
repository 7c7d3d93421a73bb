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

}  // namespace arcmix
