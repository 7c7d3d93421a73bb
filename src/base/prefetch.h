#pragma once

namespace arcmix {

/// Starts to fetch a line into the second-level cache only. Scattered reads of a table that is
/// larger than the cache go faster this way than with a fetch into the first level.
inline void prefetch_line(const void* address) { __builtin_prefetch(address, 0, 2); }

}  // namespace arcmix
