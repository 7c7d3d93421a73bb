#include "io/files/collection.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <queue>

#include "base/audience.h"
#include "base/error.h"

namespace arcmix {
namespace {

/// A file under whatever name.
using FileIdentity = std::pair<dev_t, ino_t>;

FileIdentity identity_of(const struct stat& status) { return {status.st_dev, status.st_ino}; }

/// Absolute, with no `.`, `..` or last slash.
std::filesystem::path plain_path(const std::string& path) {
  const std::filesystem::path plain = std::filesystem::absolute(path).lexically_normal();
  return plain.has_filename() ? plain : plain.parent_path();
}

bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::filesystem::path common_folder(const std::vector<std::string>& paths) {
  std::filesystem::path common;
  for (const std::string& path : paths) {
    std::error_code ignored;
    const std::filesystem::path plain = plain_path(path);
    const auto folder = std::filesystem::is_directory(path, ignored) ? plain : plain.parent_path();
    if (common.empty()) common = folder;
    while (!lies_in(folder, common)) common = common.parent_path();
  }
  return common;
}

void require_outside(const std::string& folder, const std::vector<std::string>& paths) {
  std::error_code error;
  const auto real_folder = std::filesystem::weakly_canonical(plain_path(folder), error);
  for (const std::string& path : paths) {
    if (path == "-") fail<UsageError>("⟦--output-dir⟧ needs files or folders, not standard input");
    if (!std::filesystem::is_directory(path, error)) continue;
    if (!lies_in(real_folder, std::filesystem::canonical(path))) continue;
    fail<UsageError>("⟦--output-dir⟧ {} lies in the input folder {}; choose one outside it", folder,
                     path);
  }
}

void require_harmless(const std::vector<Member>& members, const std::string& folder,
                      std::vector<FileIdentity> inputs) {
  std::ranges::sort(inputs);
  for (const Member& member : members) {
    const std::string output = folder + "/" + member.name;
    struct stat status {};
    if (stat(output.c_str(), &status) != 0) continue;
    if (!std::ranges::binary_search(inputs, identity_of(status))) continue;
    fail<UsageError>("{}: this command also uses that file, and writing it would destroy it",
                     output);
  }
}

}  // namespace

Collection gather_collection(const std::vector<std::string>& paths, const std::string& folder,
                             const std::vector<std::string>& also_read, Sought sought,
                             std::string_view added_extension) {
  require_outside(folder, paths);
  Collection collection;
  InputFiles found = find_input_files(paths, &collection.faults, sought);
  collection.passed_over = std::move(found.passed_over);
  const std::filesystem::path common = common_folder(paths);
  collection.top = common.string();
  std::vector<FileIdentity> inputs;
  struct stat status {};
  for (std::string& file : found.files) {
    if (stat(file.c_str(), &status) != 0) {
      const std::string cause = std::generic_category().message(errno);
      collection.faults.push_back(fmt::format("{}: cannot open: {}", file, cause));
    } else if (!S_ISREG(status.st_mode)) {
      collection.faults.push_back(file + ": ⟦--output-dir⟧ takes only regular files");
    } else {
      inputs.push_back(identity_of(status));
      std::string name =
          plain_path(file).lexically_relative(common).string().append(added_extension);
      collection.members.push_back({std::move(file), std::move(name),
                                    static_cast<uint64_t>(status.st_size), added_extension.size()});
    }
  }
  for (const std::string& file : also_read) {
    if (stat(file.c_str(), &status) == 0) inputs.push_back(identity_of(status));
  }

  std::vector<Member>& members = collection.members;
  std::ranges::sort(members, {}, &Member::name);
  const auto is_repeat = [](const Member& a, const Member& b) {
    if (a.name != b.name || std::filesystem::equivalent(a.input, b.input)) return a.name == b.name;
    fail<UsageError>("{} and {} would have the same output", a.input, b.input);
  };
  members.erase(std::unique(members.begin(), members.end(), is_repeat), members.end());
  require_harmless(members, folder, std::move(inputs));
  return collection;
}

void make_output_folder(const Collection& collection, const std::string& folder) {
  const std::filesystem::path path = plain_path(folder);
  std::error_code shown_on_writing;
  std::filesystem::create_directories(path.parent_path(), shown_on_writing);
  Audience({collection.top}, path).make_folder(path);
}

void make_folders_for(const Member& member, const std::string& folder) {
  const std::string input = plain_path(member.input);  // It ends in the member's name.
  const std::string& name = member.name;
  for (size_t end = name.find('/'); end != name.npos; end = name.find('/', end + 1)) {
    const std::string path = folder + "/" + name.substr(0, end);
    std::error_code shown_on_writing;
    if (std::filesystem::exists(path, shown_on_writing)) continue;
    Audience({input.substr(0, input.size() + member.added_bytes - name.size() + end)}, path)
        .make_folder(path);
  }
}

void keep_share(std::vector<Member>& members, uint32_t share, uint32_t shares) {
  std::vector<size_t> largest_first(members.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(),
                           [&](size_t i) { return members[i].bytes; });
  using Load = std::pair<uint64_t, uint32_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (uint32_t i = 0; i < shares; ++i) lightest.emplace(0, i);
  std::vector<uint32_t> takers(members.size());
  for (const size_t i : largest_first) {
    const auto [bytes, taker] = lightest.top();
    lightest.pop();
    lightest.emplace(bytes + members[i].bytes + 1, taker);
    takers[i] = taker;
  }
  keep_members(members, [&](size_t i) { return takers[i] == share; });
}

void keep_members(std::vector<Member>& members, const std::function<bool(size_t)>& is_kept) {
  size_t kept = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    if (is_kept(i)) std::swap(members[kept++], members[i]);
  }
  members.resize(kept);
}

}  // namespace arcmix
