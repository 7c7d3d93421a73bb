#include "io/tables/converter.h"

#include <fmt/format.h>

#include "io/tables/writer.h"

namespace arcmix {
namespace {

std::string_view name_of_column(const ColumnPlan& plan, size_t column) {
  const bool named = column < plan.names.size() && plan.names[column] != "_";
  return named ? std::string_view(plan.names[column]) : "further columns";
}

}  // namespace

void Converter::convert(const TextSentence& sentence, std::string& out) {
  const Layout& layout = *sentence.layout;
  const ColumnPlan& plan = column_plan(target_);
  if (layout.format == target_ && layout.has_usual_columns()) {
    const bool widen = (mixed_ && !plan.is_open_ended()) || target_ == Format::kConllU;
    return write_back(sentence, {}, out, widen ? plan.most_columns : 0);
  }
  if (target_ == Format::kConllU && !layout.has_usual_columns()) {
    return rearrange_as_conllu(sentence, out);
  }
  for (const Row& token : sentence.tokens) count_lost_fields(token);
  // We read comments in any CoNLL file, but other programs do not.
  count_all_but_tokens(sentence,
                       target_ == Format::kConllU && !sentence.tokens.empty() ? &out : nullptr);
  // Later sentences may fill more columns than this one, so only bare words get fewer than all.
  const size_t malt_width = sentence.from_one_line ? 1 : column_plan(Format::kMalt).most_columns;
  if (!sentence.tokens.empty()) write_tokens(sentence.tokens, target_, malt_width, out);
}

void Converter::count_all_but_tokens(const TextSentence& sentence, std::string* comments) {
  auto token = sentence.tokens.begin();
  for (size_t index = 0; index < sentence.line_count(); ++index) {
    const std::string_view line = trim(sentence.line(index));
    if (token != sentence.tokens.end() && token->line == index) {
      count_lost_columns(sentence, *token++);
    } else if (comments != nullptr && sentence.layout->is_comment(line)) {
      comments->append(line) += '\n';
    } else {
      lose(sentence.layout->is_comment(line) ? "comments" : "ranges and empty nodes",
           !line.empty());
    }
  }
}

void Converter::report_losses(const Warn& warn) const {
  for (const auto& [what, count] : losses_) {
    warn(fmt::format("{} cannot hold {}: {} left out", kFormatNames[index_of(target_)], what,
                     count));
  }
}

/// Goes by the columns' names, so DEPS, MISC, ranges and empty nodes are kept too.
void Converter::rearrange_as_conllu(const TextSentence& sentence, std::string& out) {
  const Layout& layout = *sentence.layout;
  const std::vector<std::string>& names = column_plan(Format::kConllU).names;
  size_t words = 0;
  for (size_t index = 0; index < sentence.line_count(); ++index) {
    const std::string_view line = sentence.line(index);
    if (line.empty() || declared_columns(line)) continue;
    if (layout.is_comment(line)) {
      out.append(trim(line)) += '\n';
      continue;
    }
    const std::string number = std::to_string(++words);
    std::vector<std::string_view> cells(names.size(), "_");
    cells[0] = number;  // Unless it has an ID, as it must if there are ranges.
    split_columns(line, layout.tab_separated, [&](size_t column, std::string_view cell) {
      const std::string_view name = name_of_column(layout.plan, column);
      const auto place = std::ranges::find(names, name);
      if (place != names.end() && !cell.empty()) cells[place - names.begin()] = cell;
      lose(name, place == names.end() && !cell_value(cell).empty());
    });
    for (const std::string_view cell : cells) out.append(cell) += '\t';
    out.back() = '\n';
  }
  if (!sentence.tokens.empty()) out += '\n';
}

void Converter::count_lost_fields(const Row& token) {
  const bool words_only = target_ == Format::kTokens;
  const ColumnPlan& plan = column_plan(target_);
  const auto lacks = [&](size_t column) { return words_only || column == ColumnPlan::kNone; };
  lose("LEMMA", !token.lemma.empty() && lacks(plan.lemma));
  lose("UPOS", !token.upos.empty() && lacks(plan.upos) && (words_only || !token.xpos.empty()));
  lose("XPOS", !token.xpos.empty() && words_only);
  lose("FEATS", !token.feats.empty() && lacks(plan.feats));
  lose("HEAD", token.head != kNoHead && words_only);
  lose("DEPREL", !token.label.empty() && words_only);
  lose("spaces in words (written as _)", words_only && token.form.find(' ') != token.form.npos);
}

void Converter::count_lost_columns(const TextSentence& sentence, const Row& token) {
  const Layout& layout = *sentence.layout;
  const auto count = [&](size_t column, std::string_view cell) {
    if (layout.plan.field_at(column) != WordField::kOther || cell_value(cell).empty()) return;
    lose(name_of_column(layout.plan, column),
         cell != token.form && cell != token.lemma && cell != token.xpos);
  };
  split_columns(sentence.line(token.line), layout.tab_separated, count);
}

void Converter::lose(std::string_view what, bool lost) {
  if (!lost) return;
  const auto known = losses_.find(what);
  ++(known != losses_.end() ? known : losses_.emplace(what, 0).first)->second;
}

}  // namespace arcmix
