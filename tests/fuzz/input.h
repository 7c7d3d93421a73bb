// What the fuzz targets share. Bad input may throw arcmix::Error; anything else is a finding.
#pragma once

#include <sys/mman.h>

#include <cstring>
#include <string>

#include "base/archive.h"
#include "base/error.h"
#include "base/hash.h"

namespace arcmix {

inline std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline File file_with(std::string_view bytes) {
  File file(memfd_create("input", 0), "input");
  file.write_at(0, bytes.data(), bytes.size());
  return file;
}

/// Mends the envelope's length and checksum, or no changed file would get past them.
inline File sealed_file_with(std::string_view bytes) {
  File file = file_with(bytes);
  if (bytes.size() < kEnvelopeBytes) return file;
  const uint64_t size = bytes.size();
  uint64_t offset = 0;
  std::memcpy(&offset, &bytes[24], sizeof offset);
  const uint64_t checksum = hash64(bytes.substr(std::min(offset, size)));
  file.write_at(16, &size, sizeof size);
  file.write_at(32, &checksum, sizeof checksum);
  return file;
}

template <class Action>
int allow_refusal(Action action) {
  try {
    action();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

}  // namespace arcmix
