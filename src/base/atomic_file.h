#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace arcmix {

/// Replaces a file whole or not at all. Bytes go to a hidden file beside it,
/// `.NAME.arcmix.partial`, which `commit` syncs and renames. That name is fixed so that killed runs
/// leave at most one such file, and locked so that two runs cannot mix their bytes. Devices, pipes
/// and files that are open already (`-`, `/dev/fd/3`) are written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const File& file() const { return file_; }
  /// Binary files are not written from start to end, so they cannot go to a pipe.
  void require_seekable() const;
  /// If the finished file cannot take its name, it is kept under another, which the error gives.
  /// Without `sync` it survives a killed process, but perhaps not a power cut.
  void commit(bool sync = true);

 private:
  [[noreturn]] void keep_and_fail();

  bool is_stream_;
  bool was_open_ = false;
  std::string target_;
  std::string partial_;  // Empty when there is nothing to rename.
  File file_;
};

/// Throws if writing `output` would destroy one of `others`, under whatever name. `-` is standard
/// output as the first, and standard input among the others.
void require_distinct(const std::string& output, const std::vector<std::string>& others);

}  // namespace arcmix
