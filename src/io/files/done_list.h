#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/files/collection.h"
#include "io/files/output.h"

namespace arcmix {

/// What stands in the place of a member's output.
enum class OutputState : uint8_t {
  kFree,        // Nothing, an empty file, or an unchanged earlier output of the same input.
  kDone,        // What this run would write.
  kChanged,     // An output that somebody has changed.
  kOtherInput,  // The output of another file of the same name.
  kUnknown,     // A file of which there is no record.
};

/// The record of the outputs that were written to a folder; docs/collections.md gives its layout.
/// Each writer appends to a file of its own in `.arcmix-done`, since appends to one can be lost on
/// a network file system.
class DoneList {
 public:
  /// Hashes of all that decides the bytes of an output, apart from its input.
  struct Settings {
    uint64_t now;
    uint64_t in_version_1;  // The same model and options, as the release of that version had them.
  };

  /// Makes the folder if need be, and reads the entries of all earlier writers.
  DoneList(std::string folder, Settings settings, uint32_t writer);

  const std::string& folder() const { return folder_; }
  std::string output_of(const Member& member) const { return folder_ + "/" + member.name; }

  OutputState state_of(const Member& member) const;
  /// Before the output takes its place, so that no output is ever without its entry. `input_hash`
  /// is from before the input was read.
  void add(const Member& member, uint64_t input_hash, uint64_t output_hash) const;

 private:
  /// All are hashes. An input is the same if either of its paths is, or its contents are.
  struct Entry {
    uint64_t name, full_path, path_from_folder, input, settings, output;
  };

  void read_entry(std::string_view line);
  Entry entry_for(const Member& member, uint64_t input_hash, uint64_t output_hash) const;
  OutputState state_of(const Member& member, const Entry& found) const;

  std::string folder_;
  std::string real_folder_;
  Settings settings_;
  std::vector<Entry> entries_;       // By name.
  std::vector<uint64_t> version_1_;  // Sorted.
  File own_;
};

}  // namespace arcmix
