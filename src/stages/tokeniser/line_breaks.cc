#include "stages/tokeniser/line_breaks.h"

namespace arcmix {
namespace {

struct Line {
  int end;          // Where its break is.
  int width;        // 0 if it is one long word, such as an address, which no wrapping could fit.
  int first_word;   // Its length.
  uint32_t marker;  // That of a list's item, if it starts with one; otherwise 0.
};

/// A bullet or a dash, or a small number with a stop or a bracket, and then a space.
uint32_t marker_of(std::span<const Grapheme> word) {
  if (word.size() == 1) {
    return word[0].shape == '-' || word[0].shape == '$' || word[0].symbol == '*' ||
                   word[0].is_unseen || word[0].symbol == U'•'
               ? word[0].symbol
               : 0;
  }
  const bool is_numbered =
      word.size() <= 3 && word[0].shape == '0' && word[word.size() - 2].shape == '0';
  return is_numbered && (word.back().symbol == '.' || word.back().symbol == ')') ? '0' : 0;
}

Line line_of(std::span<const Grapheme> text, int begin, int end) {
  const std::span<const Grapheme> line = text.subspan(begin, end - begin);
  const auto length =
      static_cast<int>(std::ranges::find_if(line, &Grapheme::is_space) - line.begin());
  if (length < end - begin) return {end, end - begin, length, marker_of(line.first(length))};
  // A script without spaces is wrapped anywhere.
  return line[0].shape == 'x' && length > 16 ? Line{end, length, 1, 0} : Line{end, 0, length, 0};
}

}  // namespace

void judge_line_breaks(std::span<Grapheme> text, Arena& arena) {
  constexpr int kNarrowest = 20;
  constexpr int kWidest = 140;
  constexpr size_t kReach = 3;
  const Arena::Scope scope(arena);
  const size_t breaks = std::ranges::count(text, LineBreak::kMeant, &Grapheme::line_break);
  if (breaks == 0) return;
  BoundedList<Line> all(arena, breaks + 1);
  for (int begin = 0, end = 0; end <= std::ssize(text); ++end) {
    if (end < std::ssize(text) && text[end].line_break == LineBreak::kNone) continue;
    all.push_back(line_of(text, std::exchange(begin, end + 1), end));
  }
  const std::span<const Line> lines = all.items();
  for (size_t next = 1; next < lines.size(); ++next) {
    const size_t first = next - std::min(next, kReach);
    const auto near = lines.subspan(first, std::min(lines.size(), next + kReach) - first);
    const int widest = std::ranges::max(near, {}, &Line::width).width;
    const int own = lines[next - 1].end - (next == 1 ? 0 : lines[next - 2].end + 1);
    // Lines that were wrapped by hand, or in a proportional font, differ by up to a fifth.
    const bool is_full = widest >= kNarrowest && widest <= kWidest &&
                         5 * (own + 1 + lines[next].first_word) > 4 * widest;
    const uint32_t marker = lines[next].marker;
    const bool is_item = marker != 0 && std::ranges::count(near, marker, &Line::marker) > 1;
    text[lines[next - 1].end].line_break = is_item   ? LineBreak::kBeforeItem
                                           : is_full ? LineBreak::kNone
                                                     : LineBreak::kMeant;
  }
}

}  // namespace arcmix
