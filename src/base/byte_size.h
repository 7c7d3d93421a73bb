#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace arcmix {

constexpr uint64_t kMebibyte = uint64_t{1} << 20;

/// Reads sizes like `512M`, `1.5G` or `2GiB`, in powers of 1024. A bare number is bytes.
std::optional<uint64_t> parse_bytes(std::string_view text);

/// "12.5 MiB".
std::string format_bytes(uint64_t bytes);

}  // namespace arcmix
