#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "base/error.h"
#include "base/file.h"

namespace arcmix {

inline std::string source_path(const std::string& relative) {
  return ARCMIX_SOURCE_DIR "/" + relative;
}

inline std::string contents_of(const std::string& path) { return read_small_file(path, 1 << 26); }

/// A folder that lasts as long as one test.
class Folder {
 public:
  Folder() : path_(testing::TempDir() + "arcmix-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) fail_system(path_, "create");
  }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string path(const std::string& name = "") const { return path_ + "/" + name; }

  std::string write(const std::string& name, std::string_view contents) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

 private:
  std::string path_;
};

/// The message of the Error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace arcmix
