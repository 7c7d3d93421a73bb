#include "learn/tokeniser/gold_text.h"

#include "format/excerpts.h"

namespace arcmix {
namespace {

/// Leaves out the neighbours in other paragraphs.
Excerpt within_paragraph(Excerpt excerpt) {
  if (excerpt.tokens.empty()) return excerpt;
  size_t begin = excerpt.first;
  while (begin > 0 && excerpt.tokens[begin - 1].gap != Gap::kParagraph) --begin;
  size_t end = excerpt.end;
  while (end < excerpt.tokens.size() && excerpt.tokens[end - 1].gap != Gap::kParagraph) ++end;
  return {excerpt.tokens.subspan(begin, end - begin), excerpt.first - begin, excerpt.end - begin};
}

size_t bytes_with_gap(const SurfaceToken& token) {
  return token.form.size() + (token.gap == Gap::kNone ? 0 : 1);
}

/// Tokens that are this long on the whole are no words, and would outgrow the planned memory.
Excerpt unless_outsized(const Excerpt& excerpt) {
  constexpr size_t kMostMeanBytes = 256;
  size_t bytes = 0;
  for (const SurfaceToken& token : excerpt.tokens) bytes += token.form.size();
  return bytes <= kMostMeanBytes * excerpt.tokens.size() ? excerpt : Excerpt();
}

std::string_view text_of_excerpt(const Excerpt& excerpt, Arena& arena) {
  size_t bytes = 0;
  for (const SurfaceToken& token : excerpt.tokens) bytes += bytes_with_gap(token);
  const std::span<char> text = arena.filled(bytes, ' ');
  char* next = text.data();
  for (const SurfaceToken& token : excerpt.tokens) {
    std::ranges::copy(token.form, next);
    next += bytes_with_gap(token);
  }
  return {text.data(), bytes};
}

}  // namespace

GoldText::GoldText(std::string_view spacing, std::span<const Token> words, Arena& arena)
    : GoldText(unless_outsized(within_paragraph(read_excerpt(spacing, words, arena))), words,
               arena) {}

GoldText::GoldText(const Excerpt& excerpt, std::span<const Token> words, Arena& arena)
    : text_(text_of_excerpt(excerpt, arena), arena),
      words_(arena.filled<std::span<const Token>>(excerpt.tokens.size(), {})),
      token_ends_(arena.filled(text_.size() + 1, false)) {
  BoundedList<Range> tokens(arena, excerpt.tokens.size());
  size_t offset = 0;
  int place = 0;
  for (size_t i = 0; i < excerpt.tokens.size(); ++i) {
    const SurfaceToken& token = excerpt.tokens[i];
    while (place < text_.size() && text_[place].is_space()) ++place;
    Range range{place, place};
    for (; place < text_.size() && text_[place].begin < offset + token.form.size(); ++place) {
      if (!text_[place].is_space()) range.end = place + 1;
    }
    offset += bytes_with_gap(token);
    if (i == excerpt.first) own_.begin = static_cast<int>(tokens.size());
    if (i >= excerpt.first && i < excerpt.end) {
      words_[tokens.size()] = words.first(token.words);
      words = words.subspan(token.words);
    }
    // A token that is invisible, or inside another's grapheme, cannot be found.
    if (range.size() > 0) tokens.push_back(range);
    token_ends_[range.end] = token_ends_[range.end] || range.size() > 0;
    if (i + 1 == excerpt.end) own_.end = static_cast<int>(tokens.size());
  }
  tokens_ = tokens.items();
}

Range GoldText::own_graphemes() const {
  if (own_.size() == 0) return {0, 0};
  const int end = tokens_[own_.end - 1].end;
  return {tokens_[own_.begin].begin, text_[end].is_space() ? end : end + 1};
}

WordPlaces::WordPlaces(const Graphemes& text, Range token, std::span<const Token> words,
                       Arena& arena) {
  if (words.size() < 2) return;
  BoundedList<int> places(arena, words.size());
  Range rest = token;
  const auto take = [&](const Token& word, bool from_start) {
    const Graphemes spelling(word.lexeme->text, arena);
    const int length = spelling.size();
    if (length == 0 || length > rest.size()) return false;
    const Range part =
        from_start ? Range{rest.begin, rest.begin + length} : Range{rest.end - length, rest.end};
    if (text.hash(part) != spelling.hash({0, length})) return false;
    rest = from_start ? Range{part.end, rest.end} : Range{rest.begin, part.begin};
    if (rest.size() > 0) places.push_back(from_start ? part.end : part.begin);
    return true;
  };
  while (!words.empty() && take(words.front(), true)) words = words.subspan(1);
  while (!words.empty() && take(words.back(), false)) words = words.first(words.size() - 1);
  is_contraction = !words.empty() || rest.size() > 0;
  cuts = places.items();
  std::ranges::sort(cuts);
}

}  // namespace arcmix
