#include "io/tables/one_layout.h"

#include "base/error.h"

namespace arcmix {
namespace {

std::string describe_layout(const Layout& layout) {
  return layout.columns == 0
             ? layout.plan.title
             : fmt::format("{} in {}", layout.plan.title, count_of(layout.columns, "column"));
}

}  // namespace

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
