// What this process uses and may use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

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

/// The cores' worth of time that cgroups allow this job on this node, rounded to the nearest and at
/// least 1; UINT_MAX without a quota.
unsigned cpu_quota(const std::filesystem::path& root = "/");

/// The cores that this process may run on, or as many as its quota pays for.
unsigned usable_cores();

/// Empty if the variable is not set.
std::string_view environment_text(const char* name);

/// 0 if the variable is not set or not a number.
uint64_t environment_number(const char* name);

}  // namespace arcmix
