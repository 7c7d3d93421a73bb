// The numbers and texts that an encoded corpus's records are made of.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace arcmix {

inline void put_number(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

inline void put_text(std::string& out, std::string_view text) {
  put_number(out, text.size());
  out += text;
}

/// Reads a record. Once anything is out of bounds it gives zeros, and `sound` is false.
class RecordCursor {
 public:
  explicit RecordCursor(std::string_view record) : rest_(record) {}

  uint64_t number_below(uint64_t bound) {
    uint64_t number = 0;
    for (unsigned shift = 0; !rest_.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte >= 0x80) continue;
      if (number < bound) return number;
      break;
    }
    sound_ = false;
    return 0;
  }

  std::string_view text() {
    const uint64_t length = number_below(rest_.size());
    const std::string_view value = rest_.substr(0, length);
    rest_.remove_prefix(value.size());
    return value;
  }

  std::string_view rest() const { return rest_; }
  bool sound() const { return sound_; }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

}  // namespace arcmix
