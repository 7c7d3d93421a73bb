#include "base/byte_size.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cmath>

namespace arcmix {

std::optional<uint64_t> parse_bytes(std::string_view text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  if (parsed.ec != std::errc{}) return std::nullopt;

  std::string unit(parsed.ptr, end);
  for (char& c : unit) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (!unit.empty() && unit != "B") {
    const size_t power = std::string_view("KMGT").find(unit[0]);
    unit.erase(0, 1);
    if (power == std::string::npos || !(unit.empty() || unit == "B" || unit == "IB")) {
      return std::nullopt;
    }
    number = std::ldexp(number, 10 * static_cast<int>(power + 1));
  }
  if (!(number >= 1 && number < 0x1p62)) return std::nullopt;
  return static_cast<uint64_t>(number);
}

std::string format_bytes(uint64_t bytes) {
  const auto kibibytes = static_cast<double>(bytes) / 1024;
  if (bytes < kMebibyte) return fmt::format("{:.1f} KiB", kibibytes);
  if (bytes < 10240 * kMebibyte) return fmt::format("{:.1f} MiB", kibibytes / 1024);
  return fmt::format("{:.1f} GiB", kibibytes / 1024 / 1024);
}

}  // namespace arcmix
