#include "io/tables/converter.h"

#include <fmt/format.h>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "io/tables/writer.h"

namespace arcmix {
namespace {

std::string_view name_of_column(const ColumnPlan& plan, size_t column) {
  const bool named = column < plan.names.size() && plan.names[column] != "_";
  return named ? std::string_view(plan.names[column]) : "further columns";
}

/// The spacing at a sentence's end is on its last word, or on the range that covers that.
void spell_out_last_gap(std::string& sentence) {
  constexpr std::string_view kNoSpace = "SpaceAfter=No";
  std::string_view last_token;
  std::optional<uint32_t> range_end;
  for_each_piece(sentence, '\n', [&](std::string_view line) {
    const std::string_view id = line.substr(0, line.find('\t'));
    if (is_range_or_empty_node(id) && id.find('-') != id.npos) {
      range_end = parse_index(id.substr(id.find('-') + 1));
      last_token = line;
    } else if (parse_index(id) > range_end) {
      last_token = line;
    }
  });
  const size_t place = last_token.find(kNoSpace, last_token.rfind('\t'));
  if (place == last_token.npos) return;
  sentence.replace(last_token.data() - sentence.data() + place, kNoSpace.size(), "SpacesAfter=");
}

std::string describe_layout(const Layout& layout) {
  return layout.columns == 0
             ? layout.plan.title
             : fmt::format("{} in {}", layout.plan.title, count_of(layout.columns, "column"));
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

void Joiner::add(std::string sentence, bool starts_file, std::string& out) {
  bool starts_document = false;
  bool starts_paragraph = false;
  std::string_view id;
  for_each_piece(sentence, '\n', [&](std::string_view line) {
    if (!line.starts_with('#')) return;
    starts_document |= after_name(line, "newdoc").has_value();
    starts_paragraph |= after_name(line, "newpar").has_value();
    id = comment_value(line, "sent_id").value_or(id);
  });
  if (!id.empty()) sentence.insert(id.data() + id.size() - sentence.data(), ids_.suffix_for(id));
  if (starts_file && has_documents_ && !std::exchange(starts_document, true)) {
    sentence.insert(0, "# newdoc\n");
  }
  has_documents_ |= starts_document;
  if (starts_document || starts_paragraph) spell_out_last_gap(held_);
  out += std::exchange(held_, std::move(sentence));
}

std::string DistinctIds::suffix_for(std::string_view id) {
  if (uses_.size() >= most_) uses_.clear();
  if (uses_.emplace(hash64(id), 1).second) return "";
  for (;;) {
    std::string suffix = fmt::format("{}{}", mark_, ++uses_[hash64(id)]);
    if (uses_.emplace(hash64(std::string(id) + suffix), 1).second) return suffix;
  }
}

void OneLayout::check(const TextSentence& sentence) {
  if (sentence.layout == last_) return;
  last_ = sentence.layout;
  if (!first_) {
    first_ = last_;
    first_file_ = sentence.file;
  }
  if (have_same_columns(*first_, *last_) && written_width(*first_) == written_width(*last_)) return;
  fail(
      "{}: this is {}, but {} is {}, and no program could read both from one output; give each "
      "its own, or join them first with `arcmix convert`",
      sentence.place(), describe_layout(*last_), first_file_, describe_layout(*first_));
}

size_t OneLayout::written_width(const Layout& layout) const {
  const ColumnPlan& plan = layout.plan;
  size_t width = layout.columns;
  const auto include = [&](bool written, size_t column) {
    if (written && width > 0 && column != ColumnPlan::kNone) width = std::max(width, column + 1);
  };
  include(rewrite_.tags, plan.xpos);
  include(rewrite_.tree, plan.head);
  include(rewrite_.tree && (labels_ || layout.format != Format::kMalt), plan.label);
  return width;
}

bool have_same_columns(const Layout& a, const Layout& b) {
  if (a.has_usual_columns() && b.has_usual_columns()) return a.plan.fields == b.plan.fields;
  return a.plan.list() == b.plan.list();
}

}  // namespace arcmix
