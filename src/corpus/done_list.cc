#include "corpus/done_list.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/error.h"
#include "base/hash.h"
#include "corpus/line_reader.h"

namespace arcmix {

uint64_t hash_contents(const File& file) {
  constexpr uint64_t kPieceBytes = uint64_t{1} << 16;
  const uint64_t size = file.size();
  uint64_t hash = 0;
  std::string piece;
  for (uint64_t offset = 0; offset < size; offset += piece.size()) {
    piece.resize(std::min(kPieceBytes, size - offset));
    file.read_at(offset, piece.data(), piece.size());
    hash = hash64(piece, hash);
  }
  return hash;
}

DoneList::DoneList(std::string folder, uint64_t settings, uint32_t writer)
    : folder_(std::move(folder)), settings_(settings) {
  const std::string lists = folder_ + "/.arcmix-done";
  std::error_code error;
  std::filesystem::create_directories(lists, error);
  if (error) fail("{}: cannot write: {}", folder_, error.message());
  own_ = File::append(fmt::format("{}/{}", lists, writer));
  for (const auto& list : std::filesystem::directory_iterator(lists, error)) {
    try {
      LineReader lines(File::open(list.path().string()));
      while (const std::optional<std::string_view> line = lines.next()) {
        std::from_chars(line->data(), line->data() + line->size(), earlier_.emplace_back(), 16);
      }
    } catch (const Error&) {
      continue;  // A damaged list only means that some files are parsed again.
    }
  }
  std::ranges::sort(earlier_);
}

bool DoneList::has(const Member& member) const {
  std::error_code ignored;
  if (earlier_.empty() || !std::filesystem::is_regular_file(output_of(member), ignored))
    return false;
  try {
    const uint64_t entry = entry_for(member, hash_contents(File::open(member.input)),
                                     hash_contents(File::open(output_of(member))));
    return std::ranges::binary_search(earlier_, entry);
  } catch (const Error&) {
    return false;  // Parsing it will report the cause.
  }
}

void DoneList::add(const Member& member, uint64_t input_hash, uint64_t output_hash) const {
  // The line feed comes first, to end a line that a crash cut short.
  own_.write(fmt::format("\n{:016x}", entry_for(member, input_hash, output_hash)));
}

uint64_t DoneList::entry_for(const Member& member, uint64_t input_hash,
                             uint64_t output_hash) const {
  return hash_number(output_hash, hash_number(input_hash, hash64(member.name, settings_)));
}

}  // namespace arcmix
