#include "base/error.h"

namespace arcmix {

std::vector<MessagePart> parts_of(std::string_view marked) {
  constexpr std::string_view kOpen = "⟦";
  constexpr std::string_view kClose = "⟧";
  std::vector<MessagePart> parts;
  size_t done = 0;
  for (size_t open = 0; (open = marked.find(kOpen, open)) != marked.npos;) {
    const size_t start = open + kOpen.size();
    const size_t end = marked.find(kClose, start);
    const std::string_view inner = marked.substr(start, end - start);
    // A user's text may have such brackets too.
    if (end != marked.npos && (inner.starts_with("--") || inner.starts_with("arcmix "))) {
      parts.push_back({std::string(marked.substr(done, open - done))});
      parts.push_back({std::string(inner), true});
      done = end + kClose.size();
    }
    open = std::max(start, done);
  }
  parts.push_back({std::string(marked.substr(done))});
  return parts;
}

std::string without_marks(std::string_view marked) {
  std::string text;
  for (const MessagePart& part : parts_of(marked)) text += part.text;
  return text;
}

Error::Error(const std::string& message)
    : std::runtime_error(without_marks(message)), marked_(message) {}

std::vector<MessagePart> Error::parts() const { return parts_of(marked()); }

}  // namespace arcmix
