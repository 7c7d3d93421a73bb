#include "io/tables/joiner.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/hash.h"

namespace arcmix {
namespace {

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
