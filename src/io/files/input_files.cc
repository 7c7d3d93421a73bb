#include "io/files/input_files.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/unicode.h"
#include "io/files/columns.h"
#include "io/files/text_or_table.h"

namespace arcmix {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPaperworkNames =
    "readme license licence copying contributing changelog changes citation authors notice "
    "makefile";
constexpr std::string_view kOtherKindsOfFile =
    ".html .pdf .doc .docx .tex .bib .cff .xml .json .jsonl .yaml .yml .toml .log .py .pl "
    ".sh .png .jpg .svg .zip .tar .tgz";
constexpr std::string_view kKindsOfRows = ".jsonl .ndjson .json .csv .tsv .tab";
constexpr std::string_view kKindsOfText = ".txt .md .rst";

bool is_clutter(const std::string& name) {
  return name.starts_with('.') || name.ends_with('~') || name == "Thumbs.db" ||
         name == "desktop.ini" || name == "__MACOSX";
}

/// A README or the like, or a treebank's running text, which a UD release has under the same name.
bool accompanies_treebank(const fs::path& path) {
  const std::string extension = ascii_lower(path.extension().string());
  if (!extension.empty() && !has_word(kKindsOfText, extension)) return false;
  std::error_code ignored;
  return has_word(kPaperworkNames, ascii_lower(path.stem().string())) ||
         (extension == ".txt" && fs::exists(fs::path(path).replace_extension(".conllu"), ignored));
}

bool is_passed_over(const fs::path& file, Sought sought, bool has_treebanks) {
  const std::string extension = ascii_lower(file.extension().string());
  if (sought == Sought::kRows) return !has_word(kKindsOfRows, extension_of(file.string()));
  const bool is_other = has_word(kOtherKindsOfFile, extension);
  if (sought == Sought::kRawText) return is_other || is_named_as_table(file.string());
  const bool is_markup =
      sought == Sought::kTreebanks && (extension == ".md" || extension == ".rst");
  return (is_other || is_markup || (has_treebanks && accompanies_treebank(file))) &&
         !holds_columns(file);
}

/// `visited` has the real paths of the folders so far, since links may lead to one again.
void list_folder(const fs::path& folder, Sought sought, bool has_treebanks,
                 std::set<fs::path>& visited, InputFiles& found, std::vector<std::string>& faults) {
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
    if (name == ".arcmix-done" || name.ends_with(".arcmix.sum")) continue;  // Not the user's.
    const fs::path entry = folder / name;
    // UD's repositories keep their sources there, which repeat the test part too.
    if (is_clutter(name) ||
        (is_folder ? name == "not-to-release" : is_passed_over(entry, sought, has_treebanks))) {
      found.passed_over.push_back(entry.string());
    } else if (is_folder) {
      list_folder(entry, sought, has_treebanks, visited, found, faults);
    } else {
      found.files.push_back(entry.string());
    }
  }
}

bool holds_treebanks(const std::string& folder) {
  std::set<fs::path> visited;
  InputFiles found;
  std::vector<std::string> met_again_later;
  list_folder(folder, Sought::kTreebanks, true, visited, found, met_again_later);
  return std::ranges::any_of(found.files, [](const std::string& file) {
    return is_named_as_table(file) ||
           (!has_word(kKindsOfText, extension_of(file)) && holds_columns(file));
  });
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
  const bool has_treebanks = sought != Sought::kEither || holds_treebanks(path);
  std::set<fs::path> visited;
  list_folder(path, sought, has_treebanks, visited, found, faults);
  if (found.files.size() + faults.size() > listed) return;
  faults.push_back(
      found.passed_over.size() == others
          ? path + ": the folder has no files"
          : fmt::format("{}: the folder has no {} files; to read one such as {}, name it", path,
                        sought == Sought::kTreebanks ? "treebank"
                        : sought == Sought::kRows    ? "JSON lines or CSV"
                                                     : "text",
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

std::vector<std::string> list_files(const std::vector<std::string>& paths, const Warn& warn) {
  InputFiles found = find_input_files(paths);
  if (!found.passed_over.empty()) warn(describe_passed_over(found.passed_over));
  return std::move(found.files);
}

std::string describe_passed_over(const std::vector<std::string>& files) {
  std::string text = "passing over ";
  for (const std::string& file : files) text.append(&file == files.data() ? "" : ", ") += file;
  return text;
}

std::string extension_of(std::string_view path) {
  if (is_named_as_gzip(path)) path.remove_suffix(3);
  return ascii_lower(fs::path(path).extension().string());
}

bool is_named_as_table(std::string_view name) {
  const std::string extension = extension_of(name);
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
