// Hashes that are the same on every machine and in every release: stored models depend on them.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace arcmix {

inline uint64_t hash64(std::string_view text, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

inline uint32_t hash32(std::string_view text, uint64_t seed = 0) {
  return static_cast<uint32_t>(hash64(text, seed));
}

inline uint32_t hash32(std::span<const int32_t> characters) {
  return static_cast<uint32_t>(XXH3_64bits(characters.data(), characters.size_bytes()));
}

inline uint64_t hash_number(uint64_t number, uint64_t seed) {
  return XXH3_64bits_withSeed(&number, sizeof number, seed);
}

}  // namespace arcmix
