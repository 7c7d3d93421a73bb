#include "io/tables/spacing.h"

#include <fmt/format.h>

#include "base/characters.h"

namespace arcmix {
namespace {

constexpr std::string_view kEscaped = " \t\r\n|\\";
constexpr std::string_view kEscapeLetters = "strnp\\";

std::string_view skip_spaces(std::string_view text) {
  while (!text.empty() && parts_words(visibility_of(decode(text).character))) {
    text.remove_prefix(decode(text).bytes);
  }
  return text;
}

/// Takes the gaps between the tokens from `# text`, as far as the two agree.
void follow_text(std::string_view text, std::span<SurfaceToken> tokens) {
  for (size_t i = 0; i + 1 < tokens.size() && text.starts_with(tokens[i].form); ++i) {
    const std::string_view rest = text.substr(tokens[i].form.size());
    text = skip_spaces(rest);
    if (!text.starts_with(tokens[i + 1].form)) return;
    if (tokens[i].gap != Gap::kParagraph) {
      tokens[i].gap = text.size() < rest.size() ? Gap::kSpace : Gap::kNone;
    }
  }
}

Gap gap_in(std::string_view misc) {
  if (const auto spaces = find_in_misc(misc, "SpacesAfter")) {
    return spaces->empty() ? Gap::kNone : Gap::kSpace;
  }
  return find_in_misc(misc, "SpaceAfter") == "No" ? Gap::kNone : Gap::kSpace;
}

/// The number of words in a range such as `3-4`; 0 for any other ID.
uint32_t words_in_range(std::string_view id) {
  const size_t dash = id.find('-');
  if (dash == std::string_view::npos) return 0;
  const auto first = parse_index(id.substr(0, dash));
  const auto last = parse_index(id.substr(dash + 1));
  return first && last && *last > *first ? *last - *first + 1 : 0;
}

/// Nothing if the line says nothing of spacing, which saves splitting most lines.
std::string_view spacing_cell(std::string_view line, const Layout& layout, size_t wanted) {
  std::string_view found;
  const auto has = [&](std::string_view name) { return line.find(name) != line.npos; };
  if (!has("Space") && !has("NewPar") && !has("TokenRange")) return found;
  split_columns(line, layout.tab_separated, [&](size_t column, std::string_view cell) {
    if (column == wanted) found = cell;
  });
  return found;
}

std::string spaces_before(const SurfaceToken& token) {
  return unescape_spaces(find_in_misc(token.misc, "SpacesBefore").value_or(""));
}

}  // namespace

void Surface::read(const TextSentence& sentence) {
  tokens.clear();
  starts_document = starts_paragraph = shows_spacing = false;
  const Layout& layout = *sentence.layout;
  // A file that was taken for CoNLL-X has MISC in its tenth column all the same.
  const std::vector<std::string>& names =
      (layout.has_usual_columns() && layout.format == Format::kConllX ? column_plan(Format::kConllU)
                                                                      : layout.plan)
          .names;
  const auto misc = std::ranges::find(names, "MISC");
  const size_t misc_column = misc == names.end() ? ColumnPlan::kNone : misc - names.begin();
  const auto add = [&](std::string_view form, uint32_t words, std::string_view line) {
    const std::string_view cell = spacing_cell(line, layout, misc_column);
    if (!tokens.empty() && find_in_misc(cell, "NewPar") == "Yes")
      tokens.back().gap = Gap::kParagraph;
    tokens.push_back({form, words, gap_in(cell), cell});
    shows_spacing = shows_spacing || tokens.back().gap == Gap::kNone;
  };

  std::string_view text;
  size_t word = 0;
  size_t covered = 0;  // The words that have a token.
  for (size_t index = 0; index < sentence.line_count(); ++index) {
    const std::string_view line = sentence.line(index);
    if (word < sentence.tokens.size() && sentence.tokens[word].line == index) {
      if (word >= covered) add(sentence.tokens[word].form, 1, line);
      ++word;
    } else if (layout.is_comment(line)) {
      starts_document = starts_document || after_name(line, "newdoc");
      starts_paragraph = starts_document || starts_paragraph || after_name(line, "newpar");
      const std::string_view value = after_name(line, "text").value_or("");
      if (value.starts_with('=')) text = trim(value.substr(1));
    } else if (const WordFields cells(line, layout); word >= covered) {
      const uint32_t words = words_in_range(cells[WordField::kId]);
      const std::string_view form = cells[WordField::kForm];
      if (words == 0 || words > sentence.tokens.size() - word || form.empty()) continue;
      add(form, words, line);
      covered = word + words;
    }
  }
  shows_spacing = shows_spacing || !text.empty();
  follow_text(text, tokens);
}

std::optional<std::string_view> find_in_misc(std::string_view misc, std::string_view name) {
  std::optional<std::string_view> value;
  for_each_piece(misc, '|', [&](std::string_view item) {
    if (item.starts_with(name) && item.substr(name.size()).starts_with('=')) {
      value = item.substr(name.size() + 1);
    }
  });
  return value;
}

std::optional<CharacterRange> token_range(std::string_view misc) {
  const std::string_view value = find_in_misc(misc, "TokenRange").value_or("");
  const auto read = [](std::string_view digits, uint64_t& number) {
    const char* end = digits.data() + digits.size();
    const std::from_chars_result result = std::from_chars(digits.data(), end, number);
    return result.ec == std::errc() && result.ptr == end;
  };
  const size_t colon = value.find(':');
  CharacterRange range{};
  const bool sound = colon != std::string_view::npos && read(value.substr(0, colon), range.start) &&
                     read(value.substr(colon + 1), range.end) && range.start <= range.end;
  return sound ? std::optional(range) : std::nullopt;
}

void append_escaped(std::string_view spaces, std::string& out) {
  while (!spaces.empty()) {
    const auto [character, bytes] = decode(spaces);
    if (const size_t place = kEscaped.find(spaces[0]); place != std::string_view::npos) {
      (out += '\\') += kEscapeLetters[place];
    } else if (parts_words(visibility_of(character))) {
      out += fmt::format("\\u{:04X}", character);
    } else {
      out += spaces.substr(0, bytes);
    }
    spaces.remove_prefix(bytes);
  }
}

std::string unescape_spaces(std::string_view escaped) {
  constexpr size_t kDigits = 4;
  std::string spaces;
  for (size_t i = 0; i < escaped.size(); ++i) {
    const char letter = escaped[i] == '\\' && i + 1 < escaped.size() ? escaped[i + 1] : '\0';
    const char* digits = escaped.data() + std::min(i + 2, escaped.size());
    uint16_t code = 0;
    if (const size_t place = kEscapeLetters.find(letter); place != std::string_view::npos) {
      spaces += kEscaped[place];
      ++i;
    } else if (letter == 'u' && i + 2 + kDigits <= escaped.size() &&
               std::from_chars(digits, digits + kDigits, code, 16).ptr == digits + kDigits &&
               (code < 0xD800 || code > 0xDFFF)) {
      append_utf8(code, spaces);
      i += 1 + kDigits;
    } else {
      spaces += escaped[i];
    }
  }
  return spaces;
}

bool ends_paragraph(std::string_view spaces) {
  return count_line_breaks(spaces) > 1 || spaces.find("\u2029") != std::string_view::npos;
}

void TextRebuilder::add(const TextSentence& sentence, std::string& out) {
  surface_.read(sentence);
  if (surface_.tokens.empty()) return;
  saw_spacing_ = saw_spacing_ || surface_.shows_spacing;
  if (file_) append_gap_before(sentence, out);
  file_ = sentence.file;
  for (const SurfaceToken& token : surface_.tokens) {
    if (&token != surface_.tokens.data()) out += gap_;
    out += spaces_before(token);
    const std::optional<std::string_view> inner = find_in_misc(token.misc, "SpacesInToken");
    out += inner ? unescape_spaces(*inner) : token.form;
    const std::optional<std::string_view> after = find_in_misc(token.misc, "SpacesAfter");
    gap_is_spelt_out_ = after.has_value();
    gap_ = after                      ? unescape_spaces(*after)
           : token.gap == Gap::kNone  ? ""
           : token.gap == Gap::kSpace ? " "
                                      : "\n\n";
  }
}

void TextRebuilder::append_gap_before(const TextSentence& sentence, std::string& out) const {
  const bool is_new_file = sentence.file != file_;
  const bool is_as_read = (gap_is_spelt_out_ && surface_.starts_document && !is_new_file) ||
                          ends_paragraph(gap_ + spaces_before(surface_.tokens[0]));
  out += (surface_.starts_paragraph || is_new_file) && !is_as_read ? "\n\n" : gap_;
}

void TextRebuilder::finish(std::string& out) const {
  out += gap_is_spelt_out_ || gap_.empty() ? gap_ : "\n";
}

}  // namespace arcmix
