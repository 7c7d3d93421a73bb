#include "corpus/input_files.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/unicode.h"
#include "corpus/columns.h"

namespace arcmix {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPaperworkNames =
    "readme license licence copying contributing changelog changes citation authors notice "
    "makefile";
constexpr std::string_view kOtherKindsOfFile =
    ".md .rst .html .pdf .doc .docx .tex .bib .cff .xml .json .jsonl .yaml .yml .toml .log .py .pl "
    ".sh .png .jpg .svg .zip .tar .tgz";

bool is_clutter(const std::string& name) {
  return name.starts_with('.') || name.ends_with('~') || name == "Thumbs.db" ||
         name == "desktop.ini" || name == "__MACOSX";
}

/// A UD release has each treebank's running text beside it, under the same name.
bool is_named_as_other(const fs::path& path) {
  const std::string extension = ascii_lower(path.extension().string());
  if (has_word(kOtherKindsOfFile, extension)) return true;
  if (!extension.empty() && extension != ".txt") return false;
  std::error_code ignored;
  return has_word(kPaperworkNames, ascii_lower(path.stem().string())) ||
         (extension == ".txt" && fs::exists(fs::path(path).replace_extension(".conllu"), ignored));
}

/// Whether its first line, after any comments, has tabs between columns.
bool starts_as_table(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  std::array<char, 4096> buffer{};
  std::string_view start;
  try {
    start = {buffer.data(), File::open(path.string()).read_some(buffer.data(), buffer.size())};
  } catch (const Error&) {
    return false;
  }
  std::string_view first;
  for_each_piece(without_byte_order_mark(start), '\n', [&](std::string_view line) {
    if (first.empty() && line != "\r" && !line.starts_with('#')) first = trim(line);
  });
  return first.find('\t') != first.npos && first.find('\0') == first.npos && is_utf8(first);
}

bool is_passed_over(const fs::path& file, Sought sought) {
  if (file.extension() == ".partial") return true;  // What a killed run of release 1.0 leaves.
  if (sought == Sought::kTreebanks) return is_named_as_other(file) && !starts_as_table(file);
  const std::string extension = ascii_lower(file.extension().string());
  return is_named_as_table(file.filename().string()) ||
         (has_word(kOtherKindsOfFile, extension) && extension != ".md" && extension != ".rst");
}

/// `visited` has the real paths of the folders so far, since links may lead to one again.
void list_folder(const fs::path& folder, Sought sought, std::set<fs::path>& visited,
                 InputFiles& found, std::vector<std::string>& faults) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (!error && !visited.insert(real).second) return found.passed_over.push_back(folder.string());
  std::vector<std::pair<std::string, bool>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code shown_on_opening;
    entries.emplace_back(entry.path().filename().string(), entry.is_directory(shown_on_opening));
  }
  if (error) faults.push_back(folder.string() + ": cannot list the folder: " + error.message());
  std::ranges::sort(entries);
  for (const auto& [name, is_folder] : entries) {
    if (is_clutter(name)) continue;
    const fs::path entry = folder / name;
    // UD's repositories keep their sources there, which repeat the test part too.
    if (is_folder ? name == "not-to-release" : is_passed_over(entry, sought)) {
      found.passed_over.push_back(entry.string());
    } else if (is_folder) {
      list_folder(entry, sought, visited, found, faults);
    } else {
      found.files.push_back(entry.string());
    }
  }
}

Sought kind_of_folder(const std::string& folder) {
  std::set<fs::path> visited;
  InputFiles found;
  std::vector<std::string> met_again_later;
  list_folder(folder, Sought::kTreebanks, visited, found, met_again_later);
  const bool has_table = std::ranges::any_of(found.files, [](const std::string& file) {
    return is_named_as_table(file) || starts_as_table(file);
  });
  return has_table ? Sought::kTreebanks : Sought::kRawText;
}

void list_path(const std::string& path, Sought sought, InputFiles& found,
               std::vector<std::string>& faults) {
  std::error_code error;
  if (path == "-" || !fs::is_directory(path, error)) {
    if (error) throw SystemError(path, "open", error.value());
    return found.files.push_back(path);
  }
  const size_t listed = found.files.size() + faults.size();
  const size_t others = found.passed_over.size();
  if (sought == Sought::kEither) sought = kind_of_folder(path);
  std::set<fs::path> visited;
  list_folder(path, sought, visited, found, faults);
  if (found.files.size() + faults.size() > listed) return;
  faults.push_back(
      found.passed_over.size() == others
          ? path + ": the folder has no files"
          : fmt::format("{}: the folder has no {} files; to read one such as {}, name it", path,
                        sought == Sought::kTreebanks ? "treebank" : "text",
                        found.passed_over.back()));
}

}  // namespace

InputFiles find_input_files(const std::vector<std::string>& paths, std::vector<std::string>* faults,
                            Sought sought) {
  InputFiles found;
  std::vector<std::string> thrown;
  for (const std::string& path : paths) {
    try {
      list_path(path, sought, found, faults != nullptr ? *faults : thrown);
    } catch (const SystemError& error) {
      if (faults == nullptr) throw;
      faults->emplace_back(error.what());
    }
  }
  if (!thrown.empty()) throw Error(thrown.front());
  return found;
}

bool is_named_as_table(std::string_view name) {
  if (name.ends_with(".gz")) name.remove_suffix(3);
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  return extension.starts_with(".conll") || extension == ".cupt";
}

std::string name_some(const std::vector<std::string>& files) {
  constexpr size_t kNamed = 8;
  std::string text;
  for (size_t i = 0; i < std::min(files.size(), kNamed); ++i) {
    text += (i == 0 ? "" : ", ") + files[i];
  }
  return files.size() > kNamed ? fmt::format("{} and {} more", text, files.size() - kNamed) : text;
}

}  // namespace arcmix
