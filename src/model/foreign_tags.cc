#include "model/foreign_tags.h"

#include "base/hash.h"
#include "base/unicode.h"
#include "io/files/columns.h"

namespace arcmix {
namespace {

constexpr std::string_view kTagsOfUd =
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X";

template <class Tags>
std::string_view tag_in(Column column, const Tags& tags) {
  return column == kUposColumn ? tags.upos : tags.xpos;
}

}  // namespace

ForeignTags::ForeignTags(const ModelSpec& model)
    : columns_(model.tags() ? model.schema.columns : model.templates.columns_used(model.schema)) {
  for (const Column column : {kUposColumn, kXposColumn}) {
    std::map<std::string_view, uint64_t> counts;
    uint64_t words = 1;
    for (const Analysis& analysis : model.analyses) {
      counts[tag_in(column, analysis)] += analysis.count;
      words += analysis.count;
    }
    uint64_t seen_once = 0;
    uint64_t universal = 0;
    for (const auto& [tag, count] : counts) {
      known_.insert(hash64(tag, column));
      seen_once += count == 1 ? 1 : 0;
      universal += has_word(kTagsOfUd, tag) ? count : 0;
    }
    // A small treebank lacks some of UD's tags, and they are of its set all the same.
    if (universal + 1 == words) {
      for_each_word(kTagsOfUd, [&](std::string_view tag) { known_.insert(hash64(tag, column)); });
    }
    // The tags that were seen once estimate how many of the same set will be new (Good 1953).
    // Related sets, such as Brown's and Penn's, differ in a quarter of the words.
    constexpr uint64_t kLeastPercent = 15;
    telling_percent_[column] = kLeastPercent + 200 * seen_once / words;
  }
}

bool ForeignTags::is_unknown(Column column, std::string_view tag) const {
  return columns_[column] && !tag.empty() && !known_.contains(hash64(tag, column));
}

std::set<std::string_view> ForeignTags::unknown_in(Column column,
                                                   std::span<const Row> tokens) const {
  std::set<std::string_view> tags;
  for (const Row& token : tokens) {
    if (is_unknown(column, tag_in(column, token))) tags.insert(tag_in(column, token));
  }
  return tags;
}

ColumnSet ForeignTags::columns_in(std::span<const Row> tokens, Evidence& evidence) const {
  constexpr size_t kRemembered = 400;
  constexpr size_t kEnoughTags = 60;
  ColumnSet foreign;
  for (const Column column : {kUposColumn, kXposColumn}) {
    Recent own;
    for (const Row& token : tokens) {
      own.tags += tag_in(column, token).empty() ? 0 : 1;
      own.unknown += is_unknown(column, tag_in(column, token)) ? 1 : 0;
    }
    const size_t kinds = own.unknown == 0 ? 0 : unknown_in(column, tokens).size();
    Recent& recent = evidence[column];
    if (recent.tags > kRemembered) recent = {recent.tags / 2, recent.unknown / 2};
    const bool starts_file = recent.tags == 0;
    recent = {recent.tags + own.tags, recent.unknown + own.unknown};

    const uint64_t percent = telling_percent_[column];
    const bool plain_here = kinds >= (starts_file ? 3 : 4) &&
                            100 * own.unknown > std::max<uint64_t>(percent, 50) * own.tags;
    const bool plain_lately = 100 * recent.unknown > percent * std::max(recent.tags, kEnoughTags) ||
                              (recent.unknown >= 2 && recent.unknown == recent.tags);
    foreign[column] = plain_here || (plain_lately && own.unknown > 0);
  }
  return foreign;
}

}  // namespace arcmix
