#include "base/atomic_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"

namespace arcmix {
namespace {

namespace fs = std::filesystem;

/// The file that a symbolic link names, whether or not it exists yet. The links must not loop.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// False if another process has the file, or had it and has since renamed or removed it.
bool claim(const File& file, const std::string& path) {
  // Some cluster file systems have no locks; only a lock that is held stops us.
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  struct stat opened {};
  struct stat named {};
  return fstat(file.descriptor(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

AtomicFile::AtomicFile(const std::string& path) : is_stream_(is_standard_stream(path)) {
  if (path.empty()) fail("the name of the file to write is empty");
  struct stat earlier {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (is_stream_ || (exists && !S_ISREG(earlier.st_mode))) {
    file_ = File::append(path);
    return;
  }
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) fail_system(path, "write");

  target_ = follow_links(path).string();  // So a link stays a link.
  const std::string partial = target_ + ".partial";
  file_ = File(open(partial.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666), path);
  if (!file_.is_open()) fail_system(path, "write");
  if (!claim(file_, partial)) fail("{}: another process is writing this file", path);
  if (ftruncate(file_.descriptor(), 0) != 0) fail_system(path, "write");
  if (exists) fchmod(file_.descriptor(), earlier.st_mode & ACCESSPERMS);
  partial_ = partial;
}

AtomicFile::~AtomicFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
}

void AtomicFile::require_seekable() const {
  if (is_stream_ || lseek(file_.descriptor(), 0, SEEK_CUR) < 0) {
    fail<UsageError>("{}: a binary file cannot go to a pipe; give a file's name", file_.name());
  }
}

void AtomicFile::commit() {
  if (partial_.empty()) return;
  if (fsync(file_.descriptor()) != 0) fail_system(file_.name(), "write");
  if (rename(partial_.c_str(), target_.c_str()) != 0) fail_system(file_.name(), "replace");
  partial_.clear();
}

void require_distinct(const std::string& output, const std::vector<std::string>& others) {
  std::error_code ignored;
  if (output.empty() || is_standard_stream(output) || fs::is_other(output, ignored)) return;
  const fs::path target = fs::weakly_canonical(fs::absolute(output), ignored);
  for (const std::string& other : others) {
    if (other.empty()) continue;
    const fs::path used = other == "-" ? "/dev/stdin" : fs::absolute(other);
    // Names are compared too, for files that are not there yet.
    if (!fs::equivalent(used, target, ignored) && fs::weakly_canonical(used, ignored) != target)
      continue;
    fail<UsageError>("{}: this command also uses that file, and writing it would destroy it",
                     output);
  }
}

}  // namespace arcmix
