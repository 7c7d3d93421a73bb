#include "io/tables/joiner.h"

#include <fmt/format.h>

#include <utility>

#include "base/hash.h"
#include "io/tables/comments.h"

namespace arcmix {
namespace {

/// Whether the line is the comment `# name`, perhaps with an id.
bool is_marker(std::string_view line, std::string_view name) {
  const std::string_view rest = trim(line.substr(1));
  return rest.substr(0, rest.find(' ')) == name;
}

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

}  // namespace

void Joiner::add(std::string sentence, bool starts_file, std::string& out) {
  bool starts_document = false;
  bool starts_paragraph = false;
  std::string_view id;
  for_each_piece(sentence, '\n', [&](std::string_view line) {
    if (!line.starts_with('#')) return;
    starts_document |= is_marker(line, "newdoc");
    starts_paragraph |= is_marker(line, "newpar");
    id = comment_value(line, "sent_id").value_or(id);
  });
  if (!id.empty()) sentence.insert(id.data() + id.size() - sentence.data(), unique_suffix(id));
  if (starts_file && has_documents_ && !std::exchange(starts_document, true)) {
    sentence.insert(0, "# newdoc\n");
  }
  has_documents_ |= starts_document;
  if (starts_document || starts_paragraph) spell_out_last_gap(held_);
  out += std::exchange(held_, std::move(sentence));
}

std::string Joiner::unique_suffix(std::string_view id) {
  if (uses_.emplace(hash64(id), 1).second) return "";
  for (;;) {
    std::string suffix = fmt::format("-{}", ++uses_[hash64(id)]);
    if (uses_.emplace(hash64(std::string(id) + suffix), 1).second) return suffix;
  }
}

}  // namespace arcmix
