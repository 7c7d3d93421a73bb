#include "api/treebank_download.h"

#include <deque>
#include <filesystem>
#include "base/atomic_file.h"
#include "io/files/done_list.h"
#include "io/files/download.h"
#include "io/tables/output_kind.h"

namespace arcmix {
namespace {

constexpr std::string_view kUniversalDependencies =
    "https://raw.githubusercontent.com/UniversalDependencies";

/// Appends one of a treebank's files to `output`. False if there is none.
bool append_download(const std::string& place, const File& output,
                     const TrainingListener& listener) {
  const std::string shown = without_password(place);
  std::string ending;
  const bool is_there = download(place, [&](std::string_view bytes) {
    if (listener.poll) listener.poll();
    if (bytes.empty()) return;
    if (ending.empty()) listener.on_progress("fetching " + shown);
    if (ending.empty() &&
        bytes[std::min(bytes.find_first_not_of(" \r\n"), bytes.size() - 1)] == '<') {
      fail("{}: a web page came in place of the file; a proxy or a login may be in the way", shown);
    }
    output.write(bytes);
    ending += bytes;
    ending.erase(0, ending.size() - std::min<size_t>(ending.size(), 3));
  });
  // Not every server says how long a file is.
  if (is_there && place.ends_with(".conllu") && !ending.ends_with("\n\n") &&
      !ending.ends_with("\n\r\n")) {
    fail("{}: the file is cut short, or is no treebank, as it does not end with a whole sentence",
         shown);
  }
  return is_there;
}

}  // namespace

void download_treebank(const CatalogueEntry& treebank, const std::string& source,
                       const std::string& folder, bool force, const TrainingListener& listener) {
  const std::string base = fmt::format(
      "{}/{}/{}/",
      source.empty() ? kUniversalDependencies : source.substr(0, source.find_last_not_of('/') + 1),
      treebank.repository, catalogue_release());
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw SystemError(folder, "make the folder", error.value());
  std::deque<AtomicFile> outputs;
  const auto save = [&](const std::string& name, const std::vector<std::string>& files,
                        bool is_needed) {
    const std::string path = folder + "/" + name;
    const File& output = outputs.emplace_back(path).file();
    for (const std::string& file : files) {
      if (append_download(base + file, output, listener) || !is_needed) continue;
      fail("{}: not found (404){}", without_password(base + file),
           treebank.parts == "?" ? ", so the treebank may have no train part" : "");
    }
    if (output.size() == 0) return outputs.pop_back();
    if (force || !would_be_replaced(path) ||
        hash_contents(File::open(path)) == hash_contents(output))
      return;
    refuse_to_replace(path, "this file differs from the treebank's, and would be destroyed");
  };
  for (const std::string part : {"train", "dev", "test"}) {
    save(part + ".conllu", treebank.files_of(part), part == "train" || treebank.parts != "?");
  }
  save("LICENSE.txt", {"LICENSE.txt"}, false);
  for (AtomicFile& output : outputs) output.commit();
}

}  // namespace arcmix
