#include "api/stand_ins.h"

#include "base/error.h"

namespace arcmix {
namespace {

std::string path_of(const File& file) { return fmt::format("/proc/self/fd/{}", file.descriptor()); }

}  // namespace

std::string StandIns::add(std::string name, const std::vector<Sentence>& sentences, Format format,
                          const Pulse& pulse) {
  const File scratch = File::scratch();
  scratch.write(treebank_text(sentences, format, pulse));
  return path_of(files_.emplace_back(scratch.duplicate(std::move(name))));
}

std::string StandIns::reword(std::string_view message) const {
  std::string text(message);
  for (const File& file : files_) {
    const std::string path = path_of(file);
    for (size_t at = 0; (at = text.find(path, at)) != std::string::npos; ++at) {
      const char next = text[at + path.size()];
      if (next < '0' || next > '9') text.replace(at, path.size(), file.name());
    }
  }
  return text;
}

void StandIns::rethrow() const {
  try {
    throw;
  } catch (const SystemError&) {
    throw;
  } catch (const Error& error) {
    throw Error(reword(error.what()));
  }
}

Format common_format(const std::vector<Sentence>& sentences) {
  const auto is_like_first = [&](const Sentence& sentence) {
    return sentence.source_format == sentences[0].source_format && sentence.source_columns.empty();
  };
  return !sentences.empty() && std::ranges::all_of(sentences, is_like_first)
             ? sentences[0].source_format
             : Format::kConllU;
}

}  // namespace arcmix
