#include "model/column_check.h"

#include <map>

#include "base/hash.h"

namespace arcmix {
namespace {

constexpr size_t kLongRun = 100;

struct Usage {
  void add(const Analysis& analysis) {
    words += analysis.count;
    having[kLemmaColumn] += analysis.with_lemma;
    having[kUposColumn] += analysis.upos.empty() ? 0 : analysis.count;
    having[kXposColumn] += analysis.xpos.empty() ? 0 : analysis.count;
    having[kFeatsColumn] += analysis.feats.empty() ? 0 : analysis.count;
  }

  ColumnSet nearly_always() const {
    ColumnSet columns;
    for (size_t i = 0; i < having.size(); ++i) columns[i] = having[i] >= words - words / 50;
    return columns;
  }

  uint64_t words = 0;
  std::array<uint64_t, kColumnNames.size()> having{};
};

ColumnSet columns_of(const Token& token) {
  return ColumnSet()
      .set(kLemmaColumn, !token.lemma.empty())
      .set(kUposColumn, !token.upos.empty())
      .set(kXposColumn, !token.xpos.empty())
      .set(kFeatsColumn, !token.feats.empty());
}

/// Throws if the column is one of tags.
std::string warn_of_lack(Column column, const std::string& place) {
  if (column == kUposColumn || column == kXposColumn) {
    fail(
        "{}: the input has no {} tags, which this model needs, and the model has no tagger; tag "
        "the input, or train a model with `arcmix train --tagger`",
        place, kColumnNames[column]);
  }
  return fmt::format(
      "{}: the input has no {}, which this model relies on, so parses will be worse; fill the "
      "column, or train a model without it or with --tagger",
      place, kColumnNames[column]);
}

}  // namespace

ColumnCheck::ColumnCheck(const Description& model)
    : columns_(model.templates.columns_used(model.scheme)) {
  std::map<uint64_t, Usage> by_tag;
  Usage overall;
  for (const Analysis& analysis : model.analyses) {
    by_tag[hash_tags(analysis.upos, analysis.xpos)].add(analysis);
    overall.add(analysis);
  }
  for (const auto& [tag, usage] : by_tag) expected_by_tag_[tag] = usage.nearly_always();
  expected_anywhere_ = overall.nearly_always();
  // However patchy the training data's tags were, input with none at all cannot be parsed.
  expected_anywhere_.set(columns_[kUposColumn] ? kUposColumn : kXposColumn);
}

std::vector<std::string> ColumnCheck::check(std::span<const Token> tokens, History& history,
                                            const std::function<std::string()>& place) const {
  std::vector<std::string> warnings;
  ColumnSet present;
  std::array<size_t, kColumnNames.size()> expecting{};
  for (const Token& token : tokens) {
    present |= columns_of(token);
    if (token.form == "_") continue;
    const auto known = expected_by_tag_.find(hash_tags(token.upos, token.xpos));
    const bool is_known = known != expected_by_tag_.end();
    const ColumnSet expected = is_known ? known->second : expected_anywhere_;
    for (size_t i = 0; i < expecting.size(); ++i) expecting[i] += expected[i] ? 1 : 0;
    ++history.tagged_words;
    history.unknown_tags += is_known ? 0 : 1;
  }
  history.shown |= present;

  for (const Column column : {kUposColumn, kXposColumn, kLemmaColumn, kFeatsColumn}) {
    size_t& run = history.words_lacking[column];
    run = present[column] ? 0 : run + expecting[column];
    const bool stray = history.shown[column] && run <= kLongRun && column != kUposColumn;
    if (columns_[column] && run > 0 && !stray && !history.reported[column]) {
      warnings.push_back(warn_of_lack(column, place()));
      history.reported.set(column);
    }
  }
  const bool reads_tags = columns_[kUposColumn] || columns_[kXposColumn];
  if (reads_tags && !history.reported_tags && history.tagged_words >= 5 &&
      2 * history.unknown_tags > history.tagged_words) {
    history.reported_tags = true;
    warnings.push_back(place() +
                       ": most tags here are not in the model's tag set, so parses will be poor");
  }
  return warnings;
}

uint64_t ColumnCheck::hash_tags(std::string_view upos, std::string_view xpos) const {
  return hash64(columns_[kUposColumn] ? upos : "", hash64(columns_[kXposColumn] ? xpos : ""));
}

}  // namespace arcmix
