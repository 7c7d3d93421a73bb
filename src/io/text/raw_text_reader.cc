#include "io/text/raw_text_reader.h"

#include <fmt/format.h>

#include "base/characters.h"
#include "io/tables/spacing.h"

namespace arcmix {
namespace {

constexpr std::string_view kEmptyColumns = "\t_\t_\t_\t_\t_\t_\t_\t";

/// The tokens to keep of a window whose paragraph goes on. Those near its end were split without
/// knowing what follows, so they are left for the next, with the rest of their sentence if it can
/// be.
size_t settled_tokens(std::span<TokenSpan> tokens, size_t window_bytes) {
  size_t count = tokens.size();
  while (count > 1 && tokens[count - 1].end + kMaxWordBytes > window_bytes) --count;
  for (size_t whole = count; whole > 0; --whole) {
    if (tokens[whole - 1].ends_sentence) return whole;
  }
  tokens[count - 1].ends_sentence = true;
  return count;
}

}  // namespace

RawTextReader::RawTextReader(LineReader& input, const TextSplitter& splitter,
                             RawTextOptions options)
    : splitter_(splitter), options_(std::move(options)), windows_(input, options_.kind) {}

bool RawTextReader::next(TextSentence& sentence, uint64_t number) {
  if (tokens_.empty() && !split_next_window()) return false;
  const size_t count =
      std::ranges::find_if(tokens_, &TokenSpan::ends_sentence) - tokens_.begin() + 1;
  const size_t start = done_;
  sentence.first_line = line_number_ + count_line_breaks(text(start, tokens_[0].begin));
  add_comments(tokens_.first(count), number, sentence);
  uint32_t words = 0;
  for (size_t i = 0; i < count; ++i) {
    add_token(tokens_[i], i + 1 < tokens_.size() ? tokens_[i + 1].begin : text_.size(), words,
              sentence);
  }
  line_number_ += count_line_breaks(text(start, done_));
  gap_ = text(tokens_[count - 1].end, done_);
  tokens_ = tokens_.subspan(count);
  if (tokens_.empty()) windows_.consume(text_.size());
  return true;
}

bool RawTextReader::split_next_window() {
  const std::optional<TextWindows::Window> window = windows_.next();
  if (!window) return false;
  arena_.clear();
  const std::span<TokenSpan> all =
      splitter_.split(window->text, options_.kind == RawText::kParagraphs, arena_);
  const size_t kept = window->is_cut ? settled_tokens(all, window->text.size()) : all.size();
  tokens_ = all.first(kept);
  text_ = window->text.substr(0, kept < all.size() ? all[kept].begin : window->text.size());
  ends_file_ = window->ends_file;
  done_ = 0;
  return true;
}

void RawTextReader::add_comments(std::span<const TokenSpan> tokens, uint64_t number,
                                 TextSentence& sentence) {
  if (is_first_) {
    sentence.add_line(options_.document_id.empty() ? "# newdoc"
                                                   : "# newdoc id = " + options_.document_id);
  }
  if (std::exchange(is_first_, false) ||
      ends_paragraph(gap_.append(text(done_, tokens[0].begin)))) {
    sentence.add_line("# newpar");
  }
  sentence.add_line(fmt::format("# sent_id = {}{}", options_.id_prefix, number));
  line_ = "# text = ";
  size_t last_end = tokens[0].begin;
  for (const TokenSpan& token : tokens) {
    if (token.begin > std::exchange(last_end, token.end)) line_ += ' ';
    line_ += text(token.begin, token.end);
  }
  sentence.add_line(line_);
}

void RawTextReader::add_token(const TokenSpan& token, size_t gap_end, uint32_t& words,
                              TextSentence& sentence) {
  line_ = fmt::format_int(words + 1).c_str();
  if (!token.words.empty()) line_ += fmt::format("-{}", words + token.words.size());
  (line_ += '\t').append(text(token.begin, token.end)).append(kEmptyColumns);
  append_misc(token, gap_end);
  sentence.add_line(line_);
  words += token.words.empty() ? 1 : 0;
  for (const std::string_view word : token.words) {
    sentence.add_line(fmt::format("{}\t{}{}_", ++words, word, kEmptyColumns));
  }
  done_ = gap_end;
}

void RawTextReader::append_misc(const TokenSpan& token, size_t gap_end) {
  const size_t start = line_.size();
  const auto begin_item = [&](std::string_view name) {
    line_.append(line_.size() > start ? "|" : "") += name;
  };
  const std::string_view before = text(done_, token.begin);
  const std::string_view after = text(token.end, gap_end);
  // A file's end is spelt out, or it would read as a treebank's, which stands for a line break. And
  // no document may start after a SpaceAfter=No, as one will when outputs are joined.
  const bool is_at_end = ends_file_ && gap_end == text_.size() && &token == &tokens_.back();
  if (after.empty() && !is_at_end) {
    begin_item("SpaceAfter=No");
  } else if (after != " " || is_at_end) {
    begin_item("SpacesAfter=");
    append_escaped(after, line_);
  }
  if (!before.empty()) {
    begin_item("SpacesBefore=");
    append_escaped(before, line_);
  }
  if (options_.offsets) {
    const uint64_t first = characters_ + count_characters(before);
    const uint64_t end = first + count_characters(text(token.begin, token.end));
    begin_item(fmt::format("TokenRange={}:{}", first, end));
    characters_ = end + count_characters(after);
  }
  if (line_.size() == start) line_ += '_';
}

std::string as_identifier(std::string_view name) {
  std::string identifier;
  while (!name.empty()) {
    const auto [character, bytes] = decode(name);
    const bool is_plain = character != kMalformed && character != '%' && character != '/' &&
                          visibility_of(character) == Visibility::kVisible;
    for (const char byte : name.substr(0, bytes)) {
      identifier +=
          is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<uint8_t>(byte));
    }
    name.remove_prefix(bytes);
  }
  return identifier;
}

}  // namespace arcmix
