#include "io/files/treebank_parts.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/names.h"
#include "base/unicode.h"
#include "io/files/columns.h"

namespace arcmix {
namespace {

/// What each part may be called. Messages use the first word.
constexpr std::array<std::string_view, 3> kWordsForParts{
    "train training trn", "dev devel development val valid validation",
    "test testing tst devtest eval evaluation heldout holdout"};

/// The words of a name in lower case, with spaces between them: `my train set` for `myTrainSet2`.
std::string words_in(std::string_view name) {
  std::string words;
  bool is_after_small = false;
  for (const unsigned char c : name) {
    if (std::isupper(c) != 0 && is_after_small) words += ' ';
    words += std::isalpha(c) != 0 ? static_cast<char>(std::tolower(c)) : ' ';
    is_after_small = std::islower(c) != 0;
  }
  return words;
}

/// A name with the words of two parts, such as `train_test_split`, is that of neither.
std::optional<TreebankPart> part_in_name(std::string_view name) {
  const size_t mark = ascii_lower(name).rfind("-ud-");
  std::set<TreebankPart> parts;
  for_each_word(words_in(name.substr(mark == name.npos ? 0 : mark)), [&](std::string_view word) {
    for (const std::string_view ending : {"set", "data"}) {
      if (word.ends_with(ending)) word.remove_suffix(ending.size());
    }
    for (size_t part = 0; part < kWordsForParts.size(); ++part) {
      if (has_word(kWordsForParts[part], word)) parts.insert(static_cast<TreebankPart>(part));
    }
  });
  return parts.size() == 1 ? std::optional(*parts.begin()) : std::nullopt;
}

void add_part_of_folder(const std::string& folder, TreebankPart wanted, ChosenPart& chosen) {
  const InputFiles found = find_input_files({folder});
  std::array<std::vector<std::string>, kWordsForParts.size()> parts;
  std::vector<std::string> unnamed;
  for (const std::string& file : found.files) {
    const auto part = part_named_by(std::string_view(file).substr(folder.size()));
    (part ? parts[index_of(*part)] : unnamed).push_back(file);
  }
  const auto& [train, dev, test] = parts;
  const bool is_for_training = wanted == TreebankPart::kTrain;
  const auto present = std::ranges::count_if(parts, [](const auto& p) { return !p.empty(); });
  if (is_for_training ? dev.empty() && test.empty() : present < 2) {
    return chosen.paths.push_back(folder);
  }

  const std::string_view words = kWordsForParts[index_of(wanted)];
  if (parts[index_of(wanted)].empty()) {
    fail("{}: the folder has no {} part, but {}; name the files to use", folder,
         words.substr(0, words.find(' ')), name_some(found.files));
  }
  if (!unnamed.empty()) {
    fail(
        "{}: the folder has a treebank's parts, but also {}, which could hold any of them; name "
        "the files to use",
        folder, name_some(unnamed));
  }
  std::ranges::copy(found.passed_over, std::back_inserter(chosen.passed_over));
  for (size_t part = 0; part < parts.size(); ++part) {
    std::ranges::copy(
        parts[part],
        std::back_inserter(part == index_of(wanted) ? chosen.paths : chosen.passed_over));
  }
  if (is_for_training) std::ranges::copy(dev, std::back_inserter(chosen.dev));
}

}  // namespace

std::optional<TreebankPart> part_named_by(std::string_view path) {
  for (const std::filesystem::path& step : std::filesystem::path(path)) {
    if (const auto part = part_in_name(step.string())) return part;
  }
  return std::nullopt;
}

ChosenPart choose_part(const std::vector<std::string>& paths, TreebankPart wanted) {
  ChosenPart chosen;
  for (const std::string& path : paths) {
    std::error_code shown_on_opening;
    if (path != "-" && std::filesystem::is_directory(path, shown_on_opening)) {
      add_part_of_folder(path, wanted, chosen);
    } else {
      chosen.paths.push_back(path);
    }
  }
  return chosen;
}

}  // namespace arcmix
