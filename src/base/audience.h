// Who may open an output: nobody who could not open the file that it replaces or the text in it.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace arcmix {

/// Those who may read some inputs, apart from the user: everyone, one group, or nobody.
class Audience {
 public:
  /// Everyone.
  Audience() = default;
  /// Those who can read all of `inputs`, which are files, folders or `-`. The folders on the way to
  /// an input count too, except those that guard `output` as well.
  Audience(const std::vector<std::string>& inputs, const std::string& output);

  /// `mode`, less what it grants to people outside the audience on a file of this group.
  mode_t limit(mode_t mode, std::optional<gid_t> group = std::nullopt) const;
  /// Takes from a new file or folder what it grants to people outside the audience.
  void restrict(const File& file) const;
  /// Makes a folder for this audience, unless it is there. A failure shows on writing into it.
  void make_folder(const std::string& path) const;

 private:
  /// `right` is S_IROTH or S_IXOTH.
  void narrow(const std::string& path, mode_t right);

  bool is_everyone_ = true;
  std::optional<gid_t> group_;
};

/// Gives `file` the owner, group, mode and access list of the file at `path`, as far as the user
/// may. If the group cannot be kept, the new one gets only what both it and the others had.
void copy_permissions(const std::string& path, const struct stat& status, const File& file);

}  // namespace arcmix
