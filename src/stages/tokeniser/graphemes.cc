#include "stages/tokeniser/graphemes.h"

#include "base/characters.h"
#include "base/hash.h"
#include "base/unicode.h"
#include "stages/feature_list.h"

namespace arcmix {
namespace {

constexpr int kLongestHashed = 64;
constexpr uint64_t kHashBase = 0xD6E8FEB86659FD93;
constexpr auto kHashPowers = [] {
  std::array<uint64_t, kLongestHashed + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * kHashBase;
  return powers;
}();

/// Its shape is 0 if it is invisible.
Grapheme classify_grapheme(std::string_view text) {
  thread_local std::vector<int32_t> buffer;
  const std::span<int32_t> all = to_characters(text, buffer);
  if (all.empty()) return {};
  if (parts_words(visibility_of(all[0]))) return {0, 0, ' ', ' '};
  const auto is_unseen = [](int32_t c) { return visibility_of(c) != Visibility::kVisible; };
  const std::span<int32_t> seen(all.begin(), std::remove_if(all.begin(), all.end(), is_unseen));
  if (seen.empty()) return {};
  const int32_t base = plain_apostrophe(seen[0]);
  const char shape = broad_shape_of(base);
  seen[0] = shape == '0' ? '0' : to_lower(base);
  return {0, 0, seen.size() == 1 ? static_cast<uint32_t>(seen[0]) : hash32(seen), shape};
}

const std::array<Grapheme, 128>& ascii_graphemes() {
  static const auto table = [] {
    std::array<Grapheme, 128> graphemes{};
    for (size_t i = 0; i < graphemes.size(); ++i) {
      graphemes[i] = classify_grapheme(std::string(1, static_cast<char>(i)));
    }
    return graphemes;
  }();
  return table;
}

}  // namespace

Graphemes::Graphemes(std::string_view text, Arena& arena) : text_(text) {
  constexpr Grapheme kBeyond{0, 0, '\n', ' '};
  size_t most = 2 * size_t{kMargin} + 1;  // A run of white space takes one.
  for (size_t i = 0; i < text.size(); ++i) {
    most += i > 0 && text[i] == text[i - 1] && (text[i] == ' ' || text[i] == '\n') ? 0 : 1;
  }
  graphemes_ = arena.allocate<Grapheme>(most);
  const std::array<Grapheme, 128>& ascii = ascii_graphemes();
  auto next = std::fill_n(graphemes_.begin(), kMargin, kBeyond);
  for (uint32_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = begin + static_cast<uint32_t>(cluster_bytes(text.substr(begin), kMostBytes));
    const auto first = static_cast<uint8_t>(text[begin]);
    Grapheme grapheme = first < ascii.size() && end == begin + 1
                          ? ascii[first]
                          : classify_grapheme(text.substr(begin, end - begin));
    if (grapheme.shape == 0 || (grapheme.is_space() && next[-1].is_space())) continue;
    grapheme.begin = begin;
    grapheme.end = end;
    *next++ = grapheme;
  }
  if (next[-1].symbol == ' ' && next[-1].is_space()) --next;
  size_ = static_cast<int>(next - graphemes_.begin()) - kMargin;
  std::fill_n(next, kMargin, kBeyond);

  prefix_hashes_ = arena.allocate<uint64_t>(size_ + 2 * kMargin + 1);
  prefix_hashes_[0] = 0;
  for (size_t i = 1; i < prefix_hashes_.size(); ++i) {
    prefix_hashes_[i] = prefix_hashes_[i - 1] * kHashBase + graphemes_[i - 1].symbol + 1;
  }
}

uint64_t Graphemes::hash(Range range) const {
  const int length = std::min(range.size(), kLongestHashed);
  const int end = range.end + kMargin;
  return prefix_hashes_[end] - prefix_hashes_[end - length] * kHashPowers[length];
}

uint64_t Graphemes::pattern(Range range) const {
  constexpr int kMostMarks = 5;
  constexpr int kFurthest = 32;
  uint64_t pattern = 0;
  uint32_t last = 0;
  const int end = std::min(range.end, range.begin + kFurthest);
  for (int place = range.begin, marks = 0; place < end && marks < kMostMarks; ++place) {
    const uint32_t mark = (*this)[place].mark();
    if (mark == last) continue;
    pattern = pattern * kHashBase + mark;
    last = mark;
    ++marks;
  }
  return pattern;
}

}  // namespace arcmix
