// What this process uses and may use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace arcmix {

struct MemoryLimit {
  uint64_t bytes;
  std::string source;  // Where the figure came from, for messages.
};

/// The memory that all of this job's processes on this node may use together: the least of the
/// cgroup limits up the tree, Slurm's grant and the free RAM. Tests give another `root`.
MemoryLimit detect_memory_limit(const std::filesystem::path& root = "/");

uint64_t resident_bytes();
uint64_t peak_resident_bytes();

/// The cores that this process is allowed to run on.
unsigned usable_cores();

}  // namespace arcmix
