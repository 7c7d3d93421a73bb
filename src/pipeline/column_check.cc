#include "pipeline/column_check.h"

#include <map>

#include "base/hash.h"
#include "pipeline/column_usage.h"

namespace arcmix {
namespace {

constexpr size_t kLongRun = 100;

constexpr bool is_tag(Column column) { return column == kUposColumn || column == kXposColumn; }

ColumnSet columns_of(const Token& token) {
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
        "the input, or train a model with `arcmix train --tagger`",
        place, kColumnNames[column]);
  }
  return fmt::format(
      "{}: the input has no {}, which this model relies on, so parses will be worse; fill the "
      "column, or train a model without it or with --tagger",
      place, kColumnNames[column]);
}

}  // namespace

ColumnCheck::ColumnCheck(const ModelSpec& model)
    : has_tagger_(model.tags()), columns_(model.templates.columns_used(model.schema)) {
  if (has_tagger_) columns_ = model.schema.columns;
  std::map<uint64_t, ColumnUsage> by_tag;
  for (const Analysis& analysis : model.analyses) {
    by_tag[hash_tags(analysis.upos, analysis.xpos)].add(analysis);
    known_tags_.insert({hash64(analysis.upos, kUposColumn), hash64(analysis.xpos, kXposColumn)});
  }
  for (const auto& [tag, usage] : by_tag) expected_by_tag_[tag] = usage.nearly_always();
  expected_anywhere_ = ColumnUsage(model.analyses).nearly_always();
  // However patchy the training data's tags were, input with none at all cannot be parsed.
  expected_anywhere_.set(columns_[kUposColumn] ? kUposColumn : kXposColumn);
  if (columns_[kUposColumn] || columns_[kXposColumn]) expected_by_tag_.erase(hash_tags("", ""));
}

std::vector<std::string> ColumnCheck::check(std::span<const Token> tokens, Evidence& evidence,
                                            const Place& place) const {
  std::vector<std::string> warnings;
  if (!has_tagger_) check_columns(tokens, evidence, place, warnings);
  if (!evidence.reported_tags && shows_another_tag_set(tokens, evidence)) {
    evidence.reported_tags = true;
    warnings.push_back(
        fmt::format("{}: most tags here are not in the model's tag set, so parses will be poor{}",
                    place(), has_tagger_ ? "; --retag replaces them" : ""));
  }
  return warnings;
}

bool ColumnCheck::is_foreign(std::string_view upos, std::string_view xpos) const {
  const auto unknown = [&](Column column, std::string_view tag) {
    return columns_[column] && !tag.empty() && !known_tags_.contains(hash64(tag, column));
  };
  return unknown(kUposColumn, upos) || unknown(kXposColumn, xpos);
}

void ColumnCheck::check_columns(std::span<const Token> tokens, Evidence& evidence,
                                const Place& place, std::vector<std::string>& warnings) const {
  ColumnSet present;
  ColumnSet gaps;
  std::array<size_t, kColumnNames.size()> expecting{};
  for (const Token& token : tokens) {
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
                      "train a model with --tagger",
                      place(), kColumnNames[column]));
      evidence.reported_gaps.set(column);
    }
  }
}

bool ColumnCheck::shows_another_tag_set(std::span<const Token> tokens, Evidence& evidence) const {
  for (const Token& token : tokens) {
    evidence.tagged_words += token.upos.empty() && token.xpos.empty() ? 0 : 1;
    evidence.foreign_tags += is_foreign(token.upos, token.xpos) ? 1 : 0;
  }
  return evidence.tagged_words >= 5 && 2 * evidence.foreign_tags > evidence.tagged_words;
}

uint64_t ColumnCheck::hash_tags(std::string_view upos, std::string_view xpos) const {
  return hash64(columns_[kUposColumn] ? upos : "", hash64(columns_[kXposColumn] ? xpos : ""));
}

}  // namespace arcmix
