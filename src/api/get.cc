#include "api/get.h"

#include <sys/file.h>
#include <filesystem>
#include <thread>
#include "api/evaluate.h"
#include "api/parse.h"
#include "base/archive.h"
#include "base/resources.h"
#include "io/files/output.h"

namespace arcmix {
namespace {

namespace fs = std::filesystem;

/// Without an extension.
std::string place_in_cache(const CatalogueEntry& treebank) {
  fs::path top = environment_text("XDG_CACHE_HOME");
  // The XDG specification says to pass over a relative path.
  if (!top.is_absolute()) top = fs::path(environment_text("HOME")) / ".cache";
  if (!top.is_absolute()) fail("there is no folder for the cache; set XDG_CACHE_HOME");
  return top / "arcmix" / treebank.prefix;
}

bool is_present(const std::string& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

const CatalogueEntry& require_trainable(const std::string& name) {
  const CatalogueEntry& treebank = require_treebank(name);
  if (!treebank.has_text) {
    fail(
        "{}: this treebank comes without its words, which are licensed apart, so no model can be "
        "trained on it",
        treebank.name());
  }
  if (treebank.files_of("train").empty()) {
    fail("{}: this treebank has no train part, so no model can be trained on it", treebank.name());
  }
  return treebank;
}

std::string credit_for(const CatalogueEntry& treebank) {
  return fmt::format("Licence: {}{}\nCredit: the treebank {} of Universal Dependencies {}, by {}\n",
                     treebank.licence,
                     treebank.is_non_commercial() ? ", which allows only non-commercial use" : "",
                     treebank.name(), catalogue_release().substr(1), treebank.contributors);
}

/// It is held until the file is closed, however the process ends.
File take_lock(const std::string& path, const TrainingListener& listener) {
  File lock = File::append(path);
  for (bool has_said = false; flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0; has_said = true) {
    if (errno != EWOULDBLOCK) fail_system(path, "lock");
    if (!has_said) listener.on_progress("waiting for another run that is getting the same model");
    if (listener.poll) listener.poll();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return lock;
}

/// A folder that lasts as long as this, and is emptied of what a killed run left.
class WorkFolder {
 public:
  explicit WorkFolder(std::string path) : path_(std::move(path)) { remove(); }
  ~WorkFolder() { remove(); }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  void remove() const {
    std::error_code shown_on_writing;
    fs::remove_all(path_, shown_on_writing);
  }

  std::string path_;
};

std::string scores_on_test(const WorkFolder& work, const Warn& warn) {
  if (!is_present(work / "test.conllu")) return "";
  convert_files({.paths = {work / "test.conllu"}, .output = work / "test.txt"}, std::nullopt);
  parse_files({.model = work / "model",
               .paths = {work / "test.txt"},
               .task = {},
               .given = RawText::kParagraphs},
              work / "parsed.conllu");
  const Conll18Table table = evaluate({.gold = {work / "test.conllu"},
                                       .system = {work / "parsed.conllu"},
                                       .convention = Convention::kUd},
                                      warn)
                                 .conll18;
  std::vector<std::string> figures;
  for (const size_t row : {Conll18Table::kWords, Conll18Table::kSentences, Conll18Table::kUpos,
                           Conll18Table::kLemmas, Conll18Table::kUas, Conll18Table::kLas}) {
    if (const auto scores = table.scores(row))
      figures.push_back(fmt::format("{} {:.1f}", Conll18Table::kTitles[row], scores->f1));
  }
  return fmt::format("F1 on the test part, from raw text: {}\n", fmt::join(figures, ", "));
}

constexpr std::string_view kChecksumLine = "Checksum: ";

/// The line by which a description says which model it is about. Throws if that is damaged.
std::string checksum_line(const std::string& model) {
  try {
    return fmt::format("{}{:016x}\n", kChecksumLine,
                       ArchiveReader(File::open(model), FileKind::kModel).checksum());
  } catch (const Error& error) {
    fail("{}; with ⟦--force⟧, get makes a new one", error.marked());
  }
}

std::string description_at(const std::string& place) {
  constexpr size_t kLongestDescription = size_t{1} << 16;
  const std::string checksum = checksum_line(place + ".model");
  std::string text;
  if (is_present(place + ".txt")) text = read_small_file(place + ".txt", kLongestDescription);
  // Release 1.2.0 wrote no checksum.
  if (text.ends_with(checksum) || (!text.empty() && text.find(kChecksumLine) == text.npos))
    return text;
  return "This model was copied into the cache, so its scores and licence are not known.\n";
}

}  // namespace

CachedModel get_model(const GetRequest& request, const TrainingListener& listener) {
  const CatalogueEntry& treebank = require_trainable(request.name);
  const std::string place = place_in_cache(treebank);
  const auto is_cached = [&] { return !request.force && would_be_replaced(place + ".model"); };
  if (!is_cached()) {
    std::error_code error;
    fs::create_directories(fs::path(place).parent_path(), error);
    if (error)
      throw SystemError(fs::path(place).parent_path().string(), "make the folder", error.value());
    const File lock = take_lock(place + ".lock", listener);
    if (!is_cached()) {
      const WorkFolder work(place + ".partial");
      download_treebank(treebank, request.source, work.path(), false, listener);
      TrainOptions options;
      options.train = {work / "train.conllu"};
      if (is_present(work / "dev.conllu")) options.dev = {work / "dev.conllu"};
      options.model = work / "model";
      options.raw_text = true;
      train_in_process(options, nullptr, nullptr, listener);
      Output description(place + ".txt", OutputKind::kDownload);
      description.write(scores_on_test(work, listener.on_warning) + credit_for(treebank) +
                        checksum_line(work / "model"));
      // A model may have been copied in during the training.
      if (is_cached()) return {place + ".model", description_at(place)};
      description.commit();
      fs::rename(work / "model", place + ".model", error);
      if (error) throw SystemError(place + ".model", "write", error.value());
    }
  }
  return {place + ".model", description_at(place)};
}

std::string get_treebank(const GetRequest& request, const std::string& folder,
                         const TrainingListener& listener) {
  const CatalogueEntry& treebank = require_trainable(request.name);
  download_treebank(treebank, request.source, folder, request.force, listener);
  return credit_for(treebank);
}

std::string list_treebanks() {
  constexpr std::string_view kLine = "{:<20}{:<40}{:>9}  {}{}\n";
  std::string text = fmt::format(kLine, "Name", "Treebank", "Words", "Licence", "");
  for (const CatalogueEntry& entry : catalogue()) {
    std::string notes = entry.is_non_commercial() ? "; non-commercial" : "";
    if (entry.is_default) notes += fmt::format("; the default for {}", entry.code);
    if (!entry.has_text) notes += "; comes without its words";
    if (entry.files_of("train").empty()) notes += "; no train part";
    text += fmt::format(kLine, entry.prefix, entry.name(), entry.words, entry.licence, notes);
  }
  return text;
}

std::string find_model(const std::string& name) {
  std::error_code absent;
  const bool is_file = fs::exists(name, absent) && !fs::is_directory(name, absent);
  const CatalogueEntry* treebank = is_file ? nullptr : find_treebank(name);
  if (treebank == nullptr) return name;
  std::string path = place_in_cache(*treebank) + ".model";
  if (is_present(path)) return path;
  fail("{0}: there is no such file, and no model of {1} in the cache; `⟦arcmix get {0}⟧` makes one",
       name, treebank->name());
}

}  // namespace arcmix
