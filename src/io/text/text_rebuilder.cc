#include "io/text/text_rebuilder.h"

namespace arcmix {
namespace {

std::string spaces_before(const SurfaceToken& token) {
  return unescape_spaces(find_in_misc(token.misc, "SpacesBefore").value_or(""));
}

}  // namespace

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
