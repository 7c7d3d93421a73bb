#include "base/atomic_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"

namespace arcmix {

AtomicFile::AtomicFile(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") {
    file_ = File(dup(STDOUT_FILENO), "<stdout>");
    return;
  }
  if (path.empty()) fail("the name of the file to write is empty");
  struct stat earlier {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    file_ = File::append(path);
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail_system(path, "write");

  // A symbolic link stays a link: the file that it names is the one replaced.
  target_ = exists ? std::filesystem::canonical(path).string() : path;
  const std::string partial = target_ + ".partial";
  file_ = File(open(partial.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666), path);
  if (!file_.is_open()) fail_system(path, "write");
  // Some cluster file systems have no locks; only a lock that is held stops us.
  if (flock(file_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another process is writing this file", path);
  }
  if (ftruncate(file_.descriptor(), 0) != 0) fail_system(path, "write");
  if (exists) fchmod(file_.descriptor(), earlier.st_mode & ACCESSPERMS);
  partial_ = partial;
}

AtomicFile::~AtomicFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
}

void AtomicFile::require_seekable() const {
  if (file_.name() == "<stdout>" || lseek(file_.descriptor(), 0, SEEK_CUR) < 0) {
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
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (output.empty() || output == "-" || fs::is_other(output, ignored)) return;
  const fs::path target = fs::weakly_canonical(fs::absolute(output), ignored);
  for (const std::string& other : others) {
    if (other.empty() || fs::weakly_canonical(fs::absolute(other), ignored) != target) continue;
    fail<UsageError>("{}: this command also uses that file, and writing it would destroy it",
                     output);
  }
}

}  // namespace arcmix
