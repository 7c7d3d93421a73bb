#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "corpus/collection.h"

namespace arcmix {

/// Of all the bytes of a regular file.
uint64_t hash_contents(const File& file);

/// Which outputs in a folder are finished. An entry is a hash of the settings, the output's name
/// and the contents of input and output, so a change to any of them undoes it. Each writer appends
/// to a file of its own in `.arcmix-done`, since appends to one can be lost on a network file
/// system.
class DoneList {
 public:
  /// Makes the folder if need be, and reads the entries of all earlier writers.
  DoneList(std::string folder, uint64_t settings, uint32_t writer);

  std::string output_of(const Member& member) const { return folder_ + "/" + member.name; }

  bool has(const Member& member) const;
  /// Once its output is in place. `input_hash` is from before the input was read.
  void add(const Member& member, uint64_t input_hash, uint64_t output_hash) const;

 private:
  uint64_t entry_for(const Member& member, uint64_t input_hash, uint64_t output_hash) const;

  std::string folder_;
  uint64_t settings_;
  std::vector<uint64_t> earlier_;  // Sorted.
  File own_;
};

}  // namespace arcmix
