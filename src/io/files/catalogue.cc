#include "io/files/catalogue.h"

#include "base/error.h"
#include "base/names.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "builtin_catalogue.h"

namespace arcmix {
namespace {

/// `UD_Ancient_Greek-PROIEL` and `ancient greek proiel` are the same name.
std::string plain_name(std::string_view name) {
  std::string plain = ascii_lower(trim(name));
  std::ranges::replace(plain, ' ', '_');
  std::ranges::replace(plain, '-', '_');
  return plain.starts_with("ud_") ? plain.substr(3) : plain;
}

CatalogueEntry entry_of(std::string_view line) {
  std::vector<std::string_view> cells;
  for_each_piece(line, '\t', [&](std::string_view cell) { cells.push_back(cell); });
  return {.repository = cells.at(0),
          .prefix = cells.at(1),
          .code = cells.at(2),
          .language = cells.at(3),
          .is_default = cells.at(4) == "1",
          .words = parse_index(cells.at(5)).value_or(0),
          .parts = cells.at(6),
          .train_words = parse_index(cells.at(7)).value_or(0),
          .has_text = cells.at(8) == "1",
          .licence = cells.at(9),
          .contributors = cells.at(10)};
}

}  // namespace

std::vector<std::string> CatalogueEntry::files_of(std::string_view part) const {
  std::vector<std::string> files;
  for_each_word(parts == "?" ? part : parts, [&](std::string_view name) {
    if (name.starts_with(part)) files.push_back(fmt::format("{}-ud-{}.conllu", prefix, name));
  });
  return files;
}

std::string_view catalogue_release() {
  const std::string_view line = kCatalogueLines[0];
  return line.substr(line.rfind(' ') + 1);
}

std::span<const CatalogueEntry> catalogue() {
  static const std::vector<CatalogueEntry> entries = [] {
    std::vector<CatalogueEntry> read;
    for (const std::string_view line : kCatalogueLines) {
      if (!line.empty() && !line.starts_with('#')) read.push_back(entry_of(line));
    }
    return read;
  }();
  return entries;
}

const CatalogueEntry* find_treebank(std::string_view name) {
  const std::string wanted = plain_name(name);
  const CatalogueEntry* best = nullptr;
  for (const CatalogueEntry& entry : catalogue()) {
    if (wanted == entry.prefix || wanted == plain_name(entry.repository)) return &entry;
    if (wanted != entry.code && wanted != plain_name(entry.language)) continue;
    if (best == nullptr ||
        std::tie(entry.is_default, entry.words) > std::tie(best->is_default, best->words))
      best = &entry;
  }
  return best;
}

const CatalogueEntry& require_treebank(std::string_view name) {
  if (const CatalogueEntry* found = find_treebank(name)) return *found;
  std::vector<std::string> names;
  for (const CatalogueEntry& entry : catalogue()) {
    if (!entry.can_be_trained()) continue;
    names.insert(names.end(), {plain_name(entry.language), std::string(entry.prefix),
                               plain_name(entry.repository)});
  }
  const std::vector<std::string_view> views(names.begin(), names.end());
  const std::string_view nearest = nearest_name(views, plain_name(name));
  fail<UsageError>(
      "Universal Dependencies {} has no language or treebank {}; {}`arcmix get --list` shows them "
      "all",
      catalogue_release(), quote(name),
      nearest.empty() ? "" : fmt::format("did you mean {}? ", nearest));
}

}  // namespace arcmix
