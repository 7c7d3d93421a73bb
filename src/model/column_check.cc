#include "model/column_check.h"

#include <map>

#include "base/hash.h"
#include "model/column_usage.h"

namespace arcmix {
namespace {

constexpr size_t kLongRun = 100;

constexpr bool is_tag(Column column) { return column == kUposColumn || column == kXposColumn; }

ColumnSet columns_of(const Row& token) {
  return ColumnSet()
      .set(kLemmaColumn, !token.lemma.empty())
      .set(kUposColumn, !token.upos.empty())
      .set(kXposColumn, !token.xpos.empty())
      .set(kFeatsColumn, !token.feats.empty());
}

/// Throws if the column is one of tags.
std::string warn_of_lack(Column column, const std::string& place) {
  if (is_tag(column)) {
    fail(
        "{}: the input has no {} tags, which this model needs, and the model has no tagger; tag "
        "the input, or train a model with `⟦arcmix train --tagger⟧`",
        place, kColumnNames[column]);
  }
  return fmt::format(
      "{}: the input has no {}, which this model relies on, so parses will be worse; fill the "
      "column, or train a model without it or with ⟦--tagger⟧",
      place, kColumnNames[column]);
}

}  // namespace

ColumnCheck::ColumnCheck(const ModelSpec& model)
    : has_tagger_(model.tags()),
      columns_(model.templates.columns_used(model.schema)),
      foreign_(model) {
  std::map<uint64_t, ColumnUsage> by_tag;
  for (const Analysis& analysis : model.analyses) {
    by_tag[hash_tags(analysis.upos, analysis.xpos)].add(analysis);
  }
  for (const auto& [tag, usage] : by_tag) expected_by_tag_[tag] = usage.nearly_always();
  expected_anywhere_ = ColumnUsage(model.analyses).nearly_always();
  // However patchy the training data's tags were, input with none at all cannot be parsed.
  expected_anywhere_.set(columns_[kUposColumn] ? kUposColumn : kXposColumn);
  if (columns_[kUposColumn] || columns_[kXposColumn]) expected_by_tag_.erase(hash_tags("", ""));
}

std::vector<std::string> ColumnCheck::check(std::span<Row> tokens, Evidence& evidence,
                                            const Place& place) const {
  std::vector<std::string> warnings;
  if (!has_tagger_) check_columns(tokens, evidence, place, warnings);
  const ColumnSet foreign = foreign_.columns_in(tokens, evidence.tags);
  if (foreign.none()) return warnings;
  const std::string fault = fmt::format(
      "{}: the {} tags here are not in the model's tag set, such as {}", place(),
      fmt::join(names_of(foreign), " and "),
      quote(
          *foreign_.unknown_in(foreign[kUposColumn] ? kUposColumn : kXposColumn, tokens).begin()));
  if (!has_tagger_) {
    fail(
        "{}, and the model has no tagger; tag the input as the training data was tagged, or train "
        "a model with `⟦arcmix train --tagger⟧`",
        fault);
  }
  if (!std::exchange(evidence.reported_tags, true)) {
    warnings.push_back(fault + ", so the model's own tags replace them");
  }
  for (Row& token : tokens) {
    if (foreign[kUposColumn]) token.upos = {};
    if (foreign[kXposColumn]) token.xpos = {};
    if (token.upos.empty() && token.xpos.empty()) token.feats = {};
  }
  return warnings;
}

void ColumnCheck::check_columns(std::span<const Row> tokens, Evidence& evidence, const Place& place,
                                std::vector<std::string>& warnings) const {
  ColumnSet present;
  ColumnSet gaps;
  std::array<size_t, kColumnNames.size()> expecting{};
  for (const Row& token : tokens) {
    present |= columns_of(token);
    if (token.form == "_") continue;
    const auto known = expected_by_tag_.find(hash_tags(token.upos, token.xpos));
    const ColumnSet expected = known != expected_by_tag_.end() ? known->second : expected_anywhere_;
    for (size_t i = 0; i < expecting.size(); ++i) expecting[i] += expected[i] ? 1 : 0;
    gaps |= expected & ~columns_of(token);
  }
  evidence.shown |= present;

  for (const Column column : {kUposColumn, kXposColumn, kLemmaColumn, kFeatsColumn}) {
    if (!columns_[column] || evidence.reported[column]) continue;
    size_t& run = evidence.words_lacking[column];
    run = present[column] ? 0 : run + expecting[column];
    const bool stray = evidence.shown[column] && run <= kLongRun && column != kUposColumn;
    if (run > 0 && !stray) {
      warnings.push_back(warn_of_lack(column, place()));
      evidence.reported.set(column);
    } else if (is_tag(column) && gaps[column] && !evidence.reported_gaps[column]) {
      warnings.push_back(
          fmt::format("{}: some words have no {}, so they will be parsed worse; fill the gaps, or "
                      "train a model with ⟦--tagger⟧",
                      place(), kColumnNames[column]));
      evidence.reported_gaps.set(column);
    }
  }
}

uint64_t ColumnCheck::hash_tags(std::string_view upos, std::string_view xpos) const {
  return hash64(columns_[kUposColumn] ? upos : "", hash64(columns_[kXposColumn] ? xpos : ""));
}

}  // namespace arcmix
