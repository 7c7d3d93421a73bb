#include "base/characters.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/unicode.h"

namespace arcmix {

Decoded decode_beyond_ascii(std::string_view text) {
  int32_t character = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &character);
  return length < 0 ? Decoded{kMalformed, 1} : Decoded{character, static_cast<uint32_t>(length)};
}

Decoded decode_entity(std::string_view text) {
  constexpr size_t kLongest = 10;
  constexpr std::array<std::pair<std::string_view, int32_t>, 9> kNamed{{{"amp", '&'},
                                                                        {"lt", '<'},
                                                                        {"gt", '>'},
                                                                        {"quot", '"'},
                                                                        {"apos", '\''},
                                                                        {"lsquo", U'‘'},
                                                                        {"rsquo", U'’'},
                                                                        {"ldquo", U'“'},
                                                                        {"rdquo", U'”'}}};
  const size_t end = text.starts_with('&') ? text.substr(0, kLongest).find(';') : text.npos;
  if (end == text.npos) return {kMalformed, 0};
  const std::string_view name = text.substr(1, end - 1);
  int32_t character = kMalformed;
  for (const auto& [known, meant] : kNamed) character = name == known ? meant : character;
  if (name.starts_with('#')) {
    const bool is_hex = name.starts_with("#x");
    const char* last = name.data() + name.size();
    if (std::from_chars(name.data() + (is_hex ? 2 : 1), last, character, is_hex ? 16 : 10).ptr !=
        last)
      character = kMalformed;
  }
  const bool is_sound = character > 0 && utf8proc_codepoint_valid(character) &&
                        visibility_of(character) == Visibility::kVisible;
  return is_sound ? Decoded{character, static_cast<uint32_t>(end + 1)} : Decoded{kMalformed, 0};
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
