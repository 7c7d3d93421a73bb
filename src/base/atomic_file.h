#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace arcmix {

/// Replaces a file whole or not at all. Bytes go to `PATH.partial`, which `commit` syncs and
/// renames. The name is fixed so that killed runs leave at most one such file, and locked so that
/// two runs cannot mix their bytes. Devices, pipes and `-` (standard output) are written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const File& file() const { return file_; }
  /// Binary files are not written from start to end, so they cannot go to a pipe.
  void require_seekable() const;
  void commit();

 private:
  bool is_stream_;
  std::string target_;
  std::string partial_;  // Empty when there is nothing to rename.
  File file_;
};

/// Throws if writing `output` would destroy one of `others`, under whatever name. Among those, `-`
/// is standard input.
void require_distinct(const std::string& output, const std::vector<std::string>& others);

}  // namespace arcmix
