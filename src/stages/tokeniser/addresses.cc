#include "stages/tokeniser/addresses.h"
#include "base/strings.h"

namespace arcmix {
namespace {

/// An address keeps its marks even if training never saw them.
uint32_t typed_symbol(const Graphemes& text, int place) {
  return text[place].is_unseen ? static_cast<uint8_t>(text.text({place, place + 1})[0])
                               : text[place].symbol;
}

bool is_one_of(const Graphemes& text, int place, std::string_view marks) {
  const uint32_t symbol = typed_symbol(text, place);
  return symbol < 0x80 && marks.find(static_cast<char>(symbol)) != marks.npos;
}

/// Letters without case are left out, as their scripts may put no space after an address.
bool is_in_name(const Grapheme& grapheme) {
  return grapheme.is_alphanumeric() && grapheme.shape != 'x';
}

bool has_at(const Graphemes& text, int place, std::string_view symbols) {
  return std::ranges::all_of(symbols, [&](char symbol) {
    return typed_symbol(text, place++) == static_cast<uint32_t>(symbol);
  });
}

/// From `place` over letters, digits and marks, in either direction, within `chunk`. It ends in no
/// mark but one of `last_marks`.
Range widen(const Graphemes& text, Range chunk, int place, std::string_view marks_before,
            std::string_view marks_after, std::string_view last_marks) {
  Range range{place, place};
  const auto fits = [&](int at, std::string_view marks) {
    return is_in_name(text[at]) || is_one_of(text, at, marks);
  };
  while (range.begin > chunk.begin && fits(range.begin - 1, marks_before)) --range.begin;
  while (range.begin < place && !is_in_name(text[range.begin])) ++range.begin;
  int open_brackets = 0;
  for (int at = place + 1; at < chunk.end && fits(at, marks_after); ++at) {
    open_brackets += is_one_of(text, at, "([") ? 1 : is_one_of(text, at, ")]") ? -1 : 0;
    if (open_brackets < 0) break;
    if (is_in_name(text[at]) || is_one_of(text, at, last_marks)) range.end = at + 1;
  }
  return range;
}

/// Whether the full stop at `place` comes before the extension of a file or a domain, and not
/// before a word whose space is missing.
bool starts_extension(const KnownText& known, int place) {
  constexpr std::string_view kAlsoWords = "com org net edu gov doc log zip pdf html txt gif exe";
  const Graphemes& text = known.text;
  std::string extension;
  int end = place + 1;
  for (; text[end].is_alphanumeric() && text[end].symbol < 0x80 && extension.size() < 5; ++end) {
    extension += static_cast<char>(text[end].symbol);
  }
  if (extension.size() < 2 || extension.size() > 4 || is_in_name(text[end])) return false;
  if (!is_in_name(text[place - 2])) return false;
  if (has_word(kAlsoWords, extension)) return text[place + 1].shape == text[end - 1].shape;
  return text[place + 1].shape == 'a' && !known.was(Seen::kAsToken, {place + 1, end});
}

/// As text from the web keeps them: `&amp;` or `&#39;`.
std::optional<Range> find_entity_at(const Graphemes& text, Range chunk, int place) {
  constexpr int kLongest = 8;
  if (!is_one_of(text, place, "&")) return std::nullopt;
  const bool is_number = is_one_of(text, place + 1, "#");
  const int begin = place + (is_number ? 2 : 1);
  int end = begin;
  while (end < std::min(chunk.end, begin + kLongest) && text[end].shape == (is_number ? '0' : 'a'))
    ++end;
  return end > begin + 1 && end < chunk.end && is_one_of(text, end, ";")
             ? std::optional(Range{place, end + 1})
             : std::nullopt;
}

/// One that starts at the root, at home or with a drive: `/etc/hosts`, `~/notes` or `C:\Users`.
std::optional<Range> find_path_at(const Graphemes& text, Range chunk, int place) {
  constexpr std::string_view kInPath = "/\\._-";
  if (place > 0 && has_at(text, place, ":\\") && text[place - 1].shape == 'A' &&
      !text[place - 2].is_alphanumeric()) {
    return widen(text, chunk, place, "", kInPath, "/\\");
  }
  if (text[place - 1].is_alphanumeric() || is_one_of(text, place - 1, ":/<.")) return std::nullopt;
  const bool is_home = has_at(text, place, "~/");
  if (!is_home && !(is_one_of(text, place, "/") && text[place + 1].shape == 'a'))
    return std::nullopt;
  const Range path{place, widen(text, chunk, place, "", kInPath, "/").end};
  const bool has_steps =
      path.size() > 2 && text.text({place + 1, path.end - 1}).find('/') != std::string_view::npos;
  return has_steps ? std::optional(path) : std::nullopt;
}

/// A handle, a hashtag, an entity, a path, a file name, or a name with underscores, whose sign is
/// at `place`.
std::optional<Range> find_name_at(const KnownText& known, Range chunk, int place) {
  const Graphemes& text = known.text;
  const bool follows_name = place > chunk.begin && text[place - 1].is_alphanumeric();
  if (const std::optional<Range> entity = find_entity_at(text, chunk, place)) return entity;
  if (const std::optional<Range> path = find_path_at(text, chunk, place)) return path;
  if (!follows_name && is_one_of(text, place, "@#")) {
    Range name{place, place + 1};
    int letters = 0;
    while (name.end < chunk.end &&
           (text[name.end].is_alphanumeric() || is_one_of(text, name.end, "_"))) {
      letters += text[name.end++].is_letter() ? 1 : 0;
    }
    // "@5pm" is no handle. Scripts without case may put no space after one.
    const bool is_name = letters >= (text[place + 1].is_letter() ? 1 : 3);
    if (is_name && (text[place + 1].shape != 'x' || name.end == chunk.end)) return name;
  }
  if (!follows_name || !is_in_name(text[place - 1]) || !is_in_name(text[place + 1]))
    return std::nullopt;
  if (is_one_of(text, place, "_") ||
      (is_one_of(text, place, ".") && starts_extension(known, place))) {
    return widen(text, chunk, place, "._-/", "._-/@", "");
  }
  return std::nullopt;
}

}  // namespace

Range find_address(const KnownText& known, Range chunk) {
  const Graphemes& text = known.text;
  constexpr std::string_view kInUrl = "-._~:/?#@!$&'()*+,;=%[]|";
  std::optional<Range> name;
  for (int place = chunk.begin; place + 1 < chunk.end; ++place) {
    if (text[place].is_alphanumeric()) continue;
    // A name may yet turn out to be the start of an address.
    if (name && place > name->end) return *name;
    if (!name && known.is_current()) name = find_name_at(known, chunk, place);
    // Archives hide the end of a name, as in ann...@example.com.
    const bool is_shortened = place - 1 > chunk.begin && text[place - 1].symbol == U'…' &&
                              is_in_name(text[place - 2]) && is_one_of(text, place, "@");
    if (is_shortened && is_in_name(text[place + 1])) {
      return {widen(text, chunk, place - 1, "._-+", "", "").begin,
              widen(text, chunk, place, "", "._-", "").end};
    }
    if (place == chunk.begin || !is_in_name(text[place - 1])) continue;
    const bool after_www = place - 3 >= chunk.begin && has_at(text, place - 3, "www.") &&
                           is_in_name(text[place + 1]) && !is_in_name(text[place - 4]);
    if (after_www || has_at(text, place, "://")) {
      return widen(text, chunk, place, after_www ? "" : "+", kInUrl, "/=)]_-");
    }
    if (is_one_of(text, place, "@") && is_in_name(text[place + 1])) {
      return widen(text, chunk, place, "._-+", "._-", "");
    }
  }
  return name.value_or(Range{chunk.end, chunk.end});
}

}  // namespace arcmix
