#include "io/text/text_windows.h"

#include "base/characters.h"
#include "base/error.h"
#include "io/tables/spacing.h"

namespace arcmix {
namespace {

/// Before a NUL. A stray one, or a run of them, is a control character like any other.
bool ends_like_utf16(std::string_view text) {
  const auto is_nul = [&](size_t back) { return text[text.size() - back] == '\0'; };
  return text.size() >= 4 && is_nul(2) && is_nul(4) && !is_nul(1) && !is_nul(3);
}

}  // namespace

std::optional<TextWindows::Window> TextWindows::next() {
  // White space at the end of a file has to go with the last token, so a pipe gets a moment to
  // close.
  constexpr int kMomentMilliseconds = 5;
  for (scan(); !scan_.is_whole && fault_.empty() && !input_ended_; scan()) {
    if (scan_.end && !input_.has_input(kMomentMilliseconds)) break;
    input_ended_ = !input_.fill();
  }
  if (!fault_.empty() && !scan_.end) refuse(fault_);
  if (!scan_.first_visible) return std::nullopt;
  const size_t bytes = scan_.is_whole ? scan_.end.value_or(scan_.at) : scan_.at;
  return Window{input_.unread().substr(0, bytes), scan_.is_whole && !scan_.end,
                !scan_.is_whole && input_ended_, *scan_.first_visible, scan_.gap_start};
}

void TextWindows::consume(size_t bytes) {
  input_.skip(bytes);
  scan_ = {};
  fault_ = {};
}

bool TextWindows::scan() {
  const std::string_view text = input_.unread();
  while (!scan_.is_whole && fault_.empty() && scan_.at < text.size()) {
    const std::string_view rest = text.substr(scan_.at);
    const auto [character, bytes] = decode(rest);
    const bool may_go_on =
        character == kMalformed ? rest.size() < kMostCharacterBytes : rest == "\r";
    if (may_go_on && !input_ended_) break;
    if (character == kMalformed) {
      fault_ = "invalid UTF-8 text; save the file as UTF-8";
    } else if (character == 0 && ends_like_utf16(text.substr(0, scan_.at))) {
      fault_ = "every other byte is NUL, so this is UTF-16; save the file as UTF-8";
    } else if (characters_[character].visibility != Visibility::kVisible) {
      scan_blank(character, rest.starts_with("\r\n") ? 2 : bytes);
    } else if (scan_.end || scan_.at - scan_.first_visible.value_or(scan_.at) >= kWindowBytes) {
      scan_.is_whole = true;
    } else {
      if (!scan_.first_visible) scan_.first_visible = scan_.at;
      scan_.gap_start = scan_.at += bytes;
      scan_.line_breaks = 0;
    }
  }
  return scan_.is_whole || scan_.end || !fault_.empty() || input_ended_;
}

void TextWindows::scan_blank(int32_t character, size_t bytes) {
  scan_.at += bytes;
  if (scan_.at - scan_.gap_start > kMostGapBytes) {
    scan_.end.reset();
    fault_ = "more than the limit of 1 MiB of white space comes in a row";
  } else if (character == kParagraphSeparator && scan_.first_visible) {
    scan_.end = scan_.end.value_or(scan_.at);
    scan_.line_breaks = 2;
  } else if ((character == '\n' || character == '\r') && scan_.first_visible &&
             ++scan_.line_breaks == (kind_ == RawText::kLines ? 1 : 2)) {
    scan_.end = scan_.at;
  }
}

void TextWindows::refuse(std::string_view cause) const {
  const std::string_view text = input_.unread();
  const uint64_t line = input_.line_number() + 1 + count_line_breaks(text.substr(0, scan_.at));
  const std::string_view foreign = line == 1 ? foreign_content(text) : "";
  fail("{}:{}: {}", input_.name(), line, foreign.empty() ? cause : foreign);
}

}  // namespace arcmix
