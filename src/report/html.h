#pragma once

#include <string>
#include <string_view>

namespace arcmix {

/// Makes any UTF-8 text safe inside an element or a quoted attribute. Control characters, which
/// HTML cannot show, become their visible pictures.
inline std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (code < 0x20) {
      escaped += "&#" + std::to_string(0x2400 + code) + ";";
    } else if (std::string_view("&<>\"'").find(byte) != std::string_view::npos) {
      escaped += "&#" + std::to_string(code) + ";";
    } else {
      escaped += byte;
    }
  }
  return escaped;
}

}  // namespace arcmix
