#include "io/files/done_list.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/error.h"
#include "base/hash.h"
#include "io/files/columns.h"
#include "io/files/line_reader.h"

namespace arcmix {

DoneList::DoneList(std::string folder, Settings settings, uint32_t writer)
    : folder_(std::move(folder)), settings_(settings) {
  const std::string lists = folder_ + "/.arcmix-done";
  std::error_code error;
  std::filesystem::create_directories(lists, error);
  if (error) fail("{}: cannot write: {}", folder_, error.message());
  real_folder_ = std::filesystem::canonical(folder_, error);
  own_ = File::append(fmt::format("{}/{}", lists, writer));
  for (const auto& list : std::filesystem::directory_iterator(lists, error)) {
    try {
      LineReader lines(File::open(list.path().string()));
      while (const std::optional<std::string_view> line = lines.next()) read_entry(*line);
    } catch (const Error&) {
      continue;  // A damaged list only means that some files are parsed again.
    }
  }
  std::ranges::sort(entries_, {}, &Entry::name);
  std::ranges::sort(version_1_);
}

void DoneList::read_entry(std::string_view line) {
  std::vector<uint64_t> fields;
  for_each_word(line, [&](std::string_view field) {
    std::from_chars(field.data(), field.data() + field.size(), fields.emplace_back(), 16);
  });
  // A line that was cut short has too few fields, or a last one that matches no file.
  if (fields.size() == 1) version_1_.push_back(fields[0]);
  if (fields.size() != 7 || fields[0] != 2) return;
  entries_.push_back({fields[1], fields[2], fields[3], fields[4], fields[5], fields[6]});
}

OutputState DoneList::state_of(const Member& member) const {
  std::error_code ignored;
  const auto status = std::filesystem::status(output_of(member), ignored);
  if (std::filesystem::is_other(status)) return OutputState::kUnknown;
  if (!std::filesystem::is_regular_file(status)) return OutputState::kFree;
  try {
    const File output = File::open(output_of(member));
    const OutputState state = state_of(
        member, entry_for(member, hash_contents(File::open(member.input)), hash_contents(output)));
    // A power cut may leave an output empty.
    return state != OutputState::kDone && output.size() == 0 ? OutputState::kFree : state;
  } catch (const Error&) {
    return OutputState::kUnknown;
  }
}

OutputState DoneList::state_of(const Member& member, const Entry& found) const {
  const auto is_in_version_1 = [&](uint64_t settings) {
    const uint64_t entry =
        hash_number(found.output, hash_number(found.input, hash64(member.name, settings)));
    return std::ranges::binary_search(version_1_, entry);
  };
  if (is_in_version_1(settings_.now)) return OutputState::kDone;
  bool is_own = is_in_version_1(settings_.in_version_1);
  bool is_of_other = false;
  const std::span<const Entry> named(
      std::ranges::lower_bound(entries_, found.name, {}, &Entry::name),
      std::ranges::upper_bound(entries_, found.name, {}, &Entry::name));
  for (const Entry& entry : named) {
    if (entry.output != found.output) continue;
    if (entry.input == found.input && entry.settings == found.settings) return OutputState::kDone;
    const bool has_same_input = entry.input == found.input || entry.full_path == found.full_path ||
                                entry.path_from_folder == found.path_from_folder;
    (has_same_input ? is_own : is_of_other) = true;
  }
  if (is_own) return OutputState::kFree;
  if (is_of_other) return OutputState::kOtherInput;
  return named.empty() ? OutputState::kUnknown : OutputState::kChanged;
}

void DoneList::add(const Member& member, uint64_t input_hash, uint64_t output_hash) const {
  const Entry entry = entry_for(member, input_hash, output_hash);
  // The line feed comes first, to end a line that a crash cut short.
  own_.write(fmt::format("\n2 {:016x} {:016x} {:016x} {:016x} {:016x} {:016x}", entry.name,
                         entry.full_path, entry.path_from_folder, entry.input, entry.settings,
                         entry.output));
}

DoneList::Entry DoneList::entry_for(const Member& member, uint64_t input_hash,
                                    uint64_t output_hash) const {
  std::error_code gone;
  const auto path = std::filesystem::weakly_canonical(member.input, gone);
  return {hash64(member.name),
          hash64(path.string()),
          hash64(path.lexically_relative(real_folder_).string()),
          input_hash,
          settings_.now,
          output_hash};
}

}  // namespace arcmix
