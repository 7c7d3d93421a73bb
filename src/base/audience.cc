#include "base/audience.h"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace arcmix {
namespace {

constexpr const char* kAccessList = "system.posix_acl_access";
constexpr int kGroupShift = 3;

/// Empty if the file has none. If it has one, its mode does not show what its group may do.
std::string access_list_of(const std::string& path) {
  std::string list(std::max<ssize_t>(getxattr(path.c_str(), kAccessList, nullptr, 0), 0), '\0');
  if (!list.empty()) getxattr(path.c_str(), kAccessList, list.data(), list.size());
  return list;
}

}  // namespace

Audience::Audience(const std::vector<std::string>& inputs, const std::string& output) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(follow_links(output), error), error);
  const auto guards_output = [&](const fs::path& folder) {
    return std::ranges::mismatch(folder, place).in1 == folder.end();
  };
  for (const std::string& input : inputs) {
    fs::path path = fs::canonical(input == "-" ? "/dev/stdin" : input, error);
    // The mode of a pipe or a terminal says nothing about the text that comes through it.
    if (error || fs::is_other(path, error)) continue;
    for (mode_t right = S_IROTH; path.has_relative_path() && !guards_output(path);
         right = S_IXOTH) {
      narrow(path, right);
      path = path.parent_path();
    }
  }
}

void Audience::narrow(const std::string& path, mode_t right) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return;
  const bool group_may = (status.st_mode & right << kGroupShift) != 0;
  if (group_may && (status.st_mode & right) != 0) return;
  const bool keeps_group =
      group_may && (is_everyone_ || group_ == status.st_gid) && access_list_of(path).empty();
  group_ = keeps_group ? std::optional(status.st_gid) : std::nullopt;
  is_everyone_ = false;
}

mode_t Audience::limit(mode_t mode, std::optional<gid_t> group) const {
  if (is_everyone_) return mode;
  return mode & ~S_IRWXO & ~(group_ && group.value_or(*group_) == *group_ ? 0 : S_IRWXG);
}

void Audience::restrict(const File& file) const {
  struct stat status {};
  if (is_everyone_ || fstat(file.descriptor(), &status) != 0) return;
  // The list may let other people in, and without it the mode may say too much of the group.
  const bool had_list = fgetxattr(file.descriptor(), kAccessList, nullptr, 0) > 0;
  if (had_list) fremovexattr(file.descriptor(), kAccessList);
  const mode_t mode = limit(status.st_mode & ALLPERMS, status.st_gid);
  fchmod(file.descriptor(), had_list ? mode & ~S_IRWXG : mode);
}

void Audience::make_folder(const std::string& path) const {
  if (mkdir(path.c_str(), limit(ACCESSPERMS)) != 0) return;
  restrict(File(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path));
}

void copy_permissions(const std::string& path, const struct stat& status, const File& file) {
  const int descriptor = file.descriptor();
  const bool keeps_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                           fchown(descriptor, static_cast<uid_t>(-1), status.st_gid) == 0;
  mode_t mode = status.st_mode & ACCESSPERMS;
  const std::string list = access_list_of(path);
  fremovexattr(descriptor, kAccessList);  // The folder may have passed one on.
  if (!list.empty() &&
      (!keeps_group || fsetxattr(descriptor, kAccessList, list.data(), list.size(), 0) != 0)) {
    mode &= S_IRWXU;
  } else if (!keeps_group) {
    const mode_t of_both = mode & mode >> kGroupShift & S_IRWXO;
    mode = (mode & S_IRWXU) | of_both << kGroupShift | of_both;
  }
  fchmod(descriptor, mode);
}

}  // namespace arcmix
