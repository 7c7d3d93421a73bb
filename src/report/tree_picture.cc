#include "report/tree_picture.h"

#include <fmt/format.h>

#include <vector>

#include "base/unicode.h"
#include "report/html.h"

namespace arcmix {
namespace {

constexpr int kLevelHeight = 19;
constexpr int kWordsHeight = 42;
constexpr int kMargin = 14;

struct Arc {
  int length() const { return head == 0 ? INT32_MAX : std::abs(head - word); }

  int head;
  int word;
  std::string_view label;
  std::string_view style;
  int level = 0;
};

/// Puts each arc one level above all the shorter ones that it overlaps. Returns the height needed.
int stack(std::vector<Arc>& arcs, size_t words) {
  std::ranges::stable_sort(arcs, {}, &Arc::length);
  std::vector<int> taken(words + 1, 0);  // The highest level in the gap after each word.
  for (Arc& arc : arcs) {
    const auto [first, last] = std::minmax(arc.head, arc.word);
    const auto gaps = arc.head == 0 || arc.head == arc.word
                          ? std::span(taken).subspan(last - 1, 2)
                          : std::span(taken).subspan(first, last - first);
    arc.level = 1 + std::ranges::max(gaps);
    std::ranges::fill(gaps, arc.level);
  }
  return std::ranges::max(taken) * kLevelHeight + kMargin;
}

std::string_view tag_of(const Token& token) { return token.upos.empty() ? token.xpos : token.upos; }

/// The middle of each word, from 1; the picture's width is at 0.
std::vector<int> place_words(std::span<const Token> gold, std::span<const Token> system) {
  std::vector<int> middles(gold.size() + 1);
  int64_t right_to_left = 0;
  int edge = kMargin;
  for (size_t i = 0; i < gold.size(); ++i) {
    const size_t small = std::max({display_width(gold[i].label), display_width(system[i].label),
                                   display_width(tag_of(system[i])), size_t{4}});
    const auto width = static_cast<int>(std::max(9 * display_width(gold[i].form), 7 * small)) + 20;
    middles[i + 1] = edge + width / 2;
    edge += width;
    right_to_left += right_to_left_excess(gold[i].form);
  }
  middles[0] = edge + kMargin;
  if (right_to_left > 0) {
    for (int& middle : std::span(middles).subspan(1)) middle = middles[0] - middle;
  }
  return middles;
}

/// `up` is -1 for an arc above `base` and 1 for one below.
std::string draw_arc(const Arc& arc, const std::vector<int>& middles, int base, int up) {
  const int end = middles[arc.word];
  const int top = base + up * arc.level * kLevelHeight;
  std::string path = fmt::format("M{} {}V{}", end, top, base);
  int label_at = end;
  if (arc.head != 0) {
    const int way = end > middles[arc.head] ? 1 : -1;
    const int start = middles[arc.head] + way * std::max(4, 14 - 2 * arc.level);
    path = fmt::format("M{} {}V{}q0 {} {} {}H{}q{} 0 {} {}V{}", start, base, top - up * 6, up * 6,
                       way * 6, up * 6, end - way * 6, way * 6, way * 6, -up * 6, base);
    label_at = (start + end) / 2;
  }
  return fmt::format(
      R"(<g class="{}"><path d="{}"/><path class="tip" d="M{} {}l-3 {}h6z"/><text x="{}" y="{}">{}</text></g>)",
      arc.style, path, end, base, up * 6, label_at, top + 3, escape_html(arc.label));
}

}  // namespace

std::string draw_trees(std::span<const Token> gold, std::span<const Token> system,
                       Convention convention) {
  std::vector<Arc> given;
  std::vector<Arc> missed;
  for (size_t i = 0; i < gold.size() && system[i].head != kNoHead; ++i) {
    const Verdict verdict = judge(gold[i], system[i], convention);
    const bool right = verdict.head && (verdict.label || gold[i].label.empty());
    const std::string_view error = verdict.head ? "wrong-label" : "wrong-head";
    const int word = static_cast<int>(i + 1);
    given.push_back({system[i].head, word, system[i].label,
                     !verdict.scored ? "unscored"
                     : right         ? "right"
                                     : error});
    if (verdict.scored && !right) missed.push_back({gold[i].head, word, gold[i].label, "gold"});
  }

  const std::vector<int> middles = place_words(gold, system);
  const int above = stack(given, gold.size());
  const int below = above + kWordsHeight;
  std::string svg = fmt::format(R"(<svg class="tree" width="{}" height="{}">)", middles[0],
                                below + stack(missed, gold.size()));
  for (const Arc& arc : given) svg += draw_arc(arc, middles, above, -1);
  for (const Arc& arc : missed) svg += draw_arc(arc, middles, below, 1);
  for (size_t i = 0; i < gold.size(); ++i) {
    svg += fmt::format(
        R"(<text class="word" x="{0}" y="{1}">{2}</text><text class="{3}" x="{0}" y="{4}">{5}</text>)",
        middles[i + 1], above + 18, escape_html(gold[i].form),
        tag_of(gold[i]) == tag_of(system[i]) ? "tag" : "tag wrong-head", above + 34,
        escape_html(tag_of(system[i])));
  }
  return svg + "</svg>";
}

}  // namespace arcmix
