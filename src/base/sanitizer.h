// Lets AddressSanitizer see into memory that we manage ourselves. Free in any other build.
#pragma once

#include <cstddef>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>  // Its macros know how each compiler announces the sanitizer.
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) ((void)(memory), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) ((void)(memory), (void)(bytes))
#endif

namespace arcmix {

inline void forbid_access(void* memory, size_t bytes) { ASAN_POISON_MEMORY_REGION(memory, bytes); }
inline void allow_access(void* memory, size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(memory, bytes); }

}  // namespace arcmix
