// Lets AddressSanitizer see into memory that we manage ourselves. Free in any other build.
#pragma once

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace arcmix {

#ifdef __SANITIZE_ADDRESS__
inline void forbid_access(void* memory, size_t bytes) {
  __asan_poison_memory_region(memory, bytes);
}
inline void allow_access(void* memory, size_t bytes) {
  __asan_unpoison_memory_region(memory, bytes);
}
#else
inline void forbid_access(void* /*memory*/, size_t /*bytes*/) {}
inline void allow_access(void* /*memory*/, size_t /*bytes*/) {}
#endif

}  // namespace arcmix
