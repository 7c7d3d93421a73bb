#include "base/resources.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "base/byte_size.h"

namespace arcmix {
namespace {

namespace fs = std::filesystem;

/// A `Name: N kB` line of a file in /proc; 0 if there is none.
uint64_t read_kibibyte_field(const fs::path& path, std::string_view field) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(field)) return std::strtoull(&line[field.size()], nullptr, 10) * 1024;
  }
  return 0;
}

uint64_t environment_number(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtoull(value, nullptr, 10);
}

/// 0 stands for no limit, which is also how a missing file and the word `max` read.
void lower(MemoryLimit& limit, uint64_t bytes, const char* source) {
  if (bytes > 0 && bytes < limit.bytes) limit = {bytes, source};
}

void lower_to_cgroup(MemoryLimit& limit, const fs::path& mount, fs::path group, const char* name) {
  for (;; group = group.parent_path()) {
    uint64_t bytes = 0;
    std::ifstream(mount / group / name) >> bytes;
    lower(limit, bytes, "cgroup");
    if (group.empty()) return;
  }
}

}  // namespace

MemoryLimit detect_memory_limit(const fs::path& root) {
  MemoryLimit limit{std::numeric_limits<int64_t>::max(), "no limit found"};
  lower(limit, read_kibibyte_field(root / "proc/meminfo", "MemAvailable:"), "free RAM");

  // Lines read `id:controllers:/group`; version 2 has no controllers. A hybrid host has both.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const size_t colon = line.find(":/");
    if (colon == std::string::npos) continue;
    const fs::path group = fs::path(line.substr(colon + 1)).relative_path();
    if (line.starts_with("0::")) {
      lower_to_cgroup(limit, root / "sys/fs/cgroup", group, "memory.max");
    } else if (line.find("memory") < colon) {
      lower_to_cgroup(limit, root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
    }
  }

  lower(limit, environment_number("SLURM_MEM_PER_NODE") * kMebibyte, "Slurm");
  lower(limit,
        environment_number("SLURM_MEM_PER_CPU") * environment_number("SLURM_CPUS_ON_NODE") *
            kMebibyte,
        "Slurm");
  return limit;
}

uint64_t resident_bytes() { return read_kibibyte_field("/proc/self/status", "VmRSS:"); }

uint64_t peak_resident_bytes() { return read_kibibyte_field("/proc/self/status", "VmHWM:"); }

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<unsigned>(std::max(1, CPU_COUNT(&cores)));
}

}  // namespace arcmix
