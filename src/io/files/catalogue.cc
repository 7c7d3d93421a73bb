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
          .other_codes = cells.at(9),
          .language_tags = cells.at(10),
          .licence = cells.at(11),
          .contributors = cells.at(12)};
}

/// `pt` for `pt-BR`, `pt-br` and `pt_BR`, and `es` for `es-419`. `de_hd` stays whole, as it is more
/// likely a treebank's name that is misspelt.
std::string_view without_region(std::string_view tag) {
  const size_t cut = tag.find_last_of("-_");
  if (cut == tag.npos) return tag;
  const std::string_view region = tag.substr(cut + 1);
  const auto is_made_of = [&](size_t size, char first, char last) {
    return region.size() == size &&
           std::ranges::all_of(region, [&](char c) { return c >= first && c <= last; });
  };
  const bool is_region = is_made_of(2, 'A', 'Z') || is_made_of(3, '0', '9') ||
                         (tag[cut] == '-' && is_made_of(2, 'a', 'z'));
  return is_region ? tag.substr(0, cut) : tag;
}

/// By the treebank's own name, or a tag that means it.
const CatalogueEntry* find_particular(std::string_view name) {
  const std::string wanted = plain_name(name);
  std::string tag = wanted;
  std::ranges::replace(tag, '_', '-');
  const CatalogueEntry* found = nullptr;
  for (const CatalogueEntry& entry : catalogue()) {
    // `zh_hk` is a treebank, but `zh-HK` is a tag.
    if (name == entry.prefix) return &entry;
    const bool is_named = wanted == entry.prefix || wanted == plain_name(entry.repository);
    if (has_word(entry.language_tags, tag) || (is_named && found == nullptr)) found = &entry;
  }
  const std::string_view shorter = without_region(name);
  return found != nullptr || shorter == name ? found : find_particular(shorter);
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

const CatalogueEntry* find_language(std::string_view name) {
  if (find_particular(name) != nullptr) return nullptr;
  const std::string wanted = plain_name(without_region(name));
  const CatalogueEntry* best = nullptr;
  for (const CatalogueEntry& entry : catalogue()) {
    if (wanted != entry.code && !has_word(entry.other_codes, wanted) &&
        wanted != plain_name(entry.language))
      continue;
    if (best == nullptr ||
        std::tie(entry.is_default, entry.words) > std::tie(best->is_default, best->words))
      best = &entry;
  }
  return best;
}

const CatalogueEntry* find_treebank(std::string_view name) {
  const CatalogueEntry* particular = find_particular(name);
  return particular != nullptr ? particular : find_language(name);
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
