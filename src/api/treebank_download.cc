#include <unistd.h>
#include <deque>
#include <filesystem>
#include "api/get.h"
#include "base/byte_size.h"
#include "io/files/download.h"
#include "io/files/output.h"

namespace arcmix {
namespace {

constexpr std::string_view kUniversalDependencies =
    "https://raw.githubusercontent.com/UniversalDependencies";

/// Appends one of a treebank's files to `output`. False if there is none.
bool append_download(const std::string& place, const CatalogueEntry& treebank, const File& output,
                     const TrainingListener& listener) {
  constexpr uint64_t kMostBytesOfWord = 4096;
  const std::string shown = without_password(place);
  const uint64_t start = output.size();
  const uint64_t limit = kMostBytesOfWord * treebank.words;
  listener.on_progress("fetching " + shown);
  const bool is_there = download(place, output, listener.on_progress, [&] {
    if (listener.poll) listener.poll();
    if (output.size() > limit) fail("{}: larger than the limit of {}", shown, format_bytes(limit));
  });
  if (!is_there) return false;
  std::string edge(std::min<uint64_t>(output.size() - start, 64), '\0');
  output.read_at(start, edge.data(), edge.size());
  if (edge.find('<') != edge.npos && edge.find('<') == edge.find_first_not_of(" \r\n")) {
    fail("{}: a web page came in place of the file; a proxy or a login may be in the way", shown);
  }
  output.read_at(output.size() - edge.size(), edge.data(), edge.size());
  // Not every server says how long a file is.
  if (place.ends_with(".conllu") && !edge.ends_with("\n\n") && !edge.ends_with("\n\r\n")) {
    fail("{}: the file is cut short, or is no treebank, as it does not end with a whole sentence",
         shown);
  }
  return true;
}

/// Throws unless the part is CoNLL-U.
uint64_t count_words(const File& part, const std::string& shown) {
  part.rewind();
  TextReader reader(LineReader(part.duplicate(shown)), {.given = Format::kConllU});
  uint64_t words = 0;
  for (TextSentence sentence; reader.next(sentence);) words += sentence.tokens.size();
  return words;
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
  const bool is_listed = treebank.parts != "?";
  std::deque<Output> outputs;
  std::vector<std::string> lacking;
  uint64_t words = 0;
  const auto save = [&](const std::string& name, std::vector<std::string> places, bool is_needed) {
    const std::string path = folder + "/" + name;
    for (std::string& place : places) place.insert(0, base);
    const File& output =
        outputs.emplace_back(path, OutputKind::kDownload, Audience(places, path)).file();
    for (const std::string& place : places) {
      if (append_download(place, treebank, output, listener) || !is_needed) continue;
      fail("{}: not found (404){}", without_password(place),
           is_listed ? "" : ", so the treebank may have no train part");
    }
    if (!force && would_be_replaced(path) &&
        hash_contents(File::open(path)) != hash_contents(output))
      refuse_to_replace(path, "this file is not the treebank's, and would be destroyed");
    if (output.size() == 0) {
      lacking.push_back(path);
      outputs.pop_back();
    } else if (name.ends_with(".conllu")) {
      words += count_words(output, without_password(places[0]));
    }
  };
  for (const std::string part : {"train", "dev", "test"}) {
    save(part + ".conllu", treebank.files_of(part), part == "train" || is_listed);
  }
  // Where the catalogue does not know the parts, its count is that of an earlier release.
  if (is_listed ? words != treebank.words : words < treebank.words * 9 / 10) {
    fail("{}: {} came, but {} has {}; a file is cut short, or of another treebank or release",
         without_password(base), count_of(words, "word"), treebank.name(), treebank.words);
  }
  save("LICENSE.txt", {"LICENSE.txt"}, false);
  for (const std::string& path : lacking) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT) fail_system(path, "remove");
  }
  for (Output& output : outputs) output.commit();
}

}  // namespace arcmix
