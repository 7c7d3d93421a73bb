// Many input files, each with an output of its own in one folder.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/files/input_files.h"

namespace arcmix {

struct Member {
  std::string input;
  std::string name;  // Of its output, below the output folder.
  uint64_t bytes;
  size_t added_bytes = 0;  // At the end of `name`, which the input's name lacks.
};

struct Collection {
  std::string top;              // The deepest folder that holds all the inputs.
  std::vector<Member> members;  // By name.
  std::vector<std::string> passed_over;
  std::vector<std::string> faults;  // Of the paths that cannot be read.
};

/// Names each file by its path below the deepest folder that holds all of `paths`. Throws
/// UsageError if writing to `folder` would destroy an input or one of `also_read`, or give a later
/// run more inputs.
Collection gather_collection(const std::vector<std::string>& paths, const std::string& folder,
                             const std::vector<std::string>& also_read,
                             Sought sought = Sought::kTreebanks,
                             std::string_view added_extension = "");

/// Makes the output folder, for no more people than may list the inputs' `top`.
void make_output_folder(const Collection& collection, const std::string& folder);

/// Makes the folders below `folder` that a member's output needs, each for no more people than may
/// list the one that it mirrors.
void make_folders_for(const Member& member, const std::string& folder);

/// Deals out the members so that the shares have about the same bytes, and keeps one share.
void keep_share(std::vector<Member>& members, uint32_t share, uint32_t shares);

/// By their index, and in their order.
void keep_members(std::vector<Member>& members, const std::function<bool(size_t)>& is_kept);

}  // namespace arcmix
