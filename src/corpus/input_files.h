// Which files the paths on a command line stand for.
#pragma once

#include <string>
#include <vector>

namespace arcmix {

struct InputFiles {
  std::vector<std::string> files;
  /// What the folders hold that is plainly no treebank, such as a README. Hidden files and backups
  /// are not even listed here.
  std::vector<std::string> passed_over;
};

/// A folder stands for the files in and below it, in name order. Any other path, and `-`, stays as
/// it is. What cannot be listed is added to `faults`, if that is given, and otherwise thrown.
InputFiles find_input_files(const std::vector<std::string>& paths,
                            std::vector<std::string>* faults = nullptr);

inline std::vector<std::string> list_files(const std::vector<std::string>& paths) {
  return find_input_files(paths).files;
}

/// "a, b, c and 20 more", for a message.
std::string name_some(const std::vector<std::string>& files);

}  // namespace arcmix
