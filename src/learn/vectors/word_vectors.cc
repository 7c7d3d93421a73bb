#include "learn/vectors/word_vectors.h"

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/hash.h"
#include "base/slices.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "stages/class_choice.h"

namespace arcmix {
namespace {

std::optional<float> number_in(std::string_view field) {
  double number = 0;
  const char* end = field.data() + field.size();
  const auto parsed = std::from_chars(field.data(), end, number);
  const bool is_sound = parsed.ec == std::errc{} && parsed.ptr == end &&
                        std::abs(number) <= std::numeric_limits<float>::max();
  return is_sound ? std::optional(static_cast<float>(number)) : std::nullopt;
}

constexpr std::string_view kUseText = "use the vectors' text form, which often ends in .vec";

/// What a file is and how to get text from it, if its first bytes show that; else empty.
std::string other_kind_of_file(std::string_view start) {
  constexpr std::array<std::array<std::string_view, 3>, 6> kKinds{
      {{"PK\3\4", "a zip archive", "unpack it with unzip"},
       {"\3757zXZ", "xz data", "unpack it with unxz"},
       {"BZh91AY&SY", "bzip2 data", "unpack it with bunzip2"},
       {"\x28\xB5\x2F\xFD", "zstd data", "unpack it with unzstd"},
       {"\xBA\x16\x4F\x2F", "a binary fastText model (.bin)", kUseText},
       {"\x93NUMPY", "a NumPy array", kUseText}}};
  for (const auto& [magic, kind, remedy] : kKinds) {
    if (start.starts_with(magic)) return fmt::format("this is {}; {}", kind, remedy);
  }
  constexpr size_t kTarMagicOffset = 257;
  const bool is_tar = start.find('\0') < kTarMagicOffset &&
                      start.substr(std::min(start.size(), kTarMagicOffset)).starts_with("ustar");
  return is_tar ? "this is a tar archive; unpack it with tar" : "";
}

bool looks_binary(std::string_view bytes) {
  return !is_utf8(bytes) || std::ranges::any_of(bytes, [](unsigned char c) { return c < '\t'; });
}

}  // namespace

VectorReader::VectorReader(LineReader lines) : lines_(std::move(lines)) {
  lines_.fill();
  const std::string kind = other_kind_of_file(lines_.unread());
  if (!kind.empty()) fail("{}: {}", lines_.name(), kind);
}

std::optional<std::string_view> VectorReader::next_line() {
  const std::optional<std::string_view> line = lines_.next();
  if (line && !trim(*line).empty()) fingerprint_ = hash64(trim(*line), fingerprint_);
  return line;
}

bool VectorReader::next() {
  while (const std::optional<std::string_view> line = next_line()) {
    try {
      if (read_line(*line)) return true;
    } catch (const Error& error) {
      std::string cause = error.what();
      if (words_ == 0 && looks_binary(*line)) {
        cause = fmt::format("not text{}; {}",
                            promised_words_ > 0 ? ", but word2vec's binary format (.bin)" : "",
                            kUseText);
      }
      fail("{}:{}: {}", lines_.name(), lines_.line_number(), cause);
    }
  }
  check_whole();
  return false;
}

bool VectorReader::is_header() const {
  return fields_.size() == 2 && parse_index(fields_[0]) && parse_index(fields_[1]);
}

size_t VectorReader::count_dimensions(bool word_is_blank) const {
  const auto first =
      std::find_if(fields_.begin() + (word_is_blank ? 0 : 1), fields_.end(), number_in);
  return first == fields_.end() ? fields_.size() - 1 : fields_.end() - first;
}

/// False for a line without a vector.
bool VectorReader::read_line(std::string_view line) {
  fields_.clear();
  for_each_word(line, [&](std::string_view field) {
    // More are a mistake however many, and must not take the memory.
    if (fields_.size() < 2 * kMostDimensions) fields_.push_back(field);
  });
  if (fields_.empty()) return false;
  // So it is too where the word is U+FEFF, which the line has lost as a byte order mark.
  const bool word_is_blank = is_space(line[0]);
  if (dimensions_ == 0) {
    dimensions_ = is_header() ? *parse_index(fields_[1]) : count_dimensions(word_is_blank);
    if (dimensions_ == 0 || dimensions_ > kMostDimensions) {
      fail("a vector must have from 1 to {} numbers, with spaces between them", kMostDimensions);
    }
    if (is_header()) {
      promised_words_ = *parse_index(fields_[0]);
      return false;
    }
  }
  // A word with a line break in it leaves its start on a line of its own.
  const bool is_bare_word = fields_.size() == 1 && !word_is_blank && !looks_binary(line);
  if (is_bare_word && !std::exchange(ends_in_bare_word_, true)) return false;
  read_numbers(word_is_blank);
  ends_in_bare_word_ = false;
  ++words_;
  return true;
}

void VectorReader::read_numbers(bool word_is_blank) {
  if (fields_.size() < dimensions_ + (word_is_blank ? 0 : 1)) {
    fail("{} numbers follow the word {}, but the file's vectors have {}", fields_.size() - 1,
         quote(fields_[0]), dimensions_);
  }
  const size_t word_fields = fields_.size() - dimensions_;
  word_ = {};
  if (word_fields > 0) {
    const std::string_view last = fields_[word_fields - 1];
    word_ = {fields_[0].data(), last.data() + last.size()};
    if (word_fields > 1 && number_in(last)) ++words_ending_in_numbers_;
  }
  numbers_.clear();
  for (const std::string_view field : std::span(fields_).subspan(word_fields)) {
    const std::optional<float> number = number_in(field);
    if (!number) fail("{} is not a finite number like -0.25", quote(field));
    numbers_.push_back(*number);
  }
}

void VectorReader::check_whole() const {
  const std::string& name = lines_.name();
  if (words_ == 0) fail("{}: there are no vectors in it", name);
  if (ends_in_bare_word_) fail("{}: it is cut short, as its last word has no numbers", name);
  if (words_ < promised_words_) {
    fail(
        "{}: it is cut short, with {} of the {} words that its first line counts; if that is "
        "meant, remove that line",
        name, words_, promised_words_);
  }
  // One such word is like "June 3". So many mean that the first line is wrong.
  if (2 * words_ending_in_numbers_ > words_) {
    fail("{}: most lines have more numbers than the {} of its first line", name, dimensions_);
  }
}

/// No step adds to a product in floating point, which processors would round differently.
Vector VectorReader::vector() {
  double largest = 0;
  for (const float number : numbers_) largest = std::max<double>(largest, std::abs(number));
  vector_.assign(numbers_.size(), 0);
  if (largest == 0) return vector_;
  int64_t squares = 0;
  for (size_t i = 0; i < numbers_.size(); ++i) {
    vector_[i] = static_cast<int16_t>(numbers_[i] / largest * INT16_MAX);
    squares += int64_t{vector_[i]} * vector_[i];
  }
  const auto length = static_cast<int32_t>(std::sqrt(static_cast<double>(squares)));
  for (int16_t& number : vector_) number = static_cast<int16_t>(number * kVectorNorm / length);
  return vector_;
}

namespace {

constexpr int kPasses = 8;

/// The right tag has to win by what four updates with the vector itself would give.
constexpr int32_t kMargin = 4 * kVectorNorm * kVectorNorm;

int16_t clamped(int64_t weight) {
  return static_cast<int16_t>(std::clamp<int64_t>(weight, -INT16_MAX, INT16_MAX));
}

}  // namespace

VectorClusters::VectorClusters(size_t dimensions, const VectorWalk& walk)
    : broad_(dimensions, Lexeme::kBranches), narrow_(Lexeme::kBranches, broad_) {
  for (int pass = 0; pass < kPasses; ++pass) {
    walk([&](Vector vector) { broad_.add(vector); });
    broad_.update();
  }
  for (int pass = 0; pass < kPasses; ++pass) {
    walk([&](Vector vector) { narrow_[broad_.nearest(vector)].add(vector); });
    for (Means& means : narrow_) means.update();
  }
}

uint16_t VectorClusters::cluster_of(Vector vector) const {
  const size_t broad = broad_.nearest(vector);
  return static_cast<uint16_t>((broad + 1) * Lexeme::kBranches + narrow_[broad].nearest(vector));
}

VectorCodes::VectorCodes(size_t dimensions, const VectorWalk& walk) {
  for (size_t slice = 0; slice < kSlices; ++slice) {
    by_slice_.emplace_back(
        start_of_slice(dimensions, slice + 1, kSlices) - start_of_slice(dimensions, slice, kSlices),
        16);
  }
  for (int pass = 0; pass < kPasses; ++pass) {
    walk([&](Vector vector) {
      for (size_t slice = 0; slice < kSlices; ++slice)
        by_slice_[slice].add(slice_of(vector, slice, kSlices));
    });
    for (Means& means : by_slice_) means.update();
  }
}

Lexeme::VectorCode VectorCodes::code_of(Vector vector) const {
  Lexeme::VectorCode code{};
  for (size_t slice = 0; slice < kSlices; ++slice) {
    code[slice / 2] |= by_slice_[slice].nearest(slice_of(vector, slice, kSlices)) << slice % 2 * 4;
  }
  return code;
}

size_t Means::nearest(Vector vector) const {
  std::pair<int32_t, size_t> best{INT32_MAX, 0};
  for (size_t i = 0; i < squares_.size(); ++i) {
    const Vector other = std::span(means_).subspan(i * dimensions_, dimensions_);
    best = std::min(best, {squares_[i] - 2 * dot(vector, other), i});
  }
  return best.second;
}

void Means::add(Vector vector) {
  if (squares_.size() < groups_) {
    means_.insert(means_.end(), vector.begin(), vector.end());
    squares_.push_back(dot(vector, vector));
    sums_.resize(means_.size());
    counts_.push_back(0);
  }
  const size_t group = nearest(vector);
  ++counts_[group];
  for (size_t i = 0; i < dimensions_; ++i) sums_[group * dimensions_ + i] += vector[i];
}

void Means::update() {
  for (size_t group = 0; group < counts_.size(); ++group) {
    if (counts_[group] == 0) continue;
    for (size_t i = 0; i < dimensions_; ++i) {
      mean(group)[i] = static_cast<int16_t>(sums_[group * dimensions_ + i] / counts_[group]);
    }
    squares_[group] = dot(mean(group), mean(group));
  }
  std::ranges::fill(sums_, 0);
  std::ranges::fill(counts_, 0);
}

TagGuesser::TagGuesser(size_t dimensions, size_t tags)
    : dimensions_(dimensions),
      tags_(tags),
      weights_(tags * dimensions),
      late_changes_(tags * dimensions) {}

void TagGuesser::learn(Vector vector, size_t tag) {
  Scores scores = scores_of(vector);
  scores[tag] -= kMargin;
  const size_t chosen = best_index(tags_, [&](size_t i) { return scores[i]; });
  if (chosen != tag) {
    add(vector, tag, 1);
    add(vector, chosen, -1);
  }
  ++steps_;
}

void TagGuesser::average() {
  for (size_t i = 0; i < weights_.size() && steps_ > 0; ++i) {
    weights_[i] = clamped(weights_[i] - late_changes_[i] / steps_);
  }
}

uint16_t TagGuesser::guesses_for(Vector vector) const {
  Scores scores = scores_of(vector);
  const size_t best = best_index(tags_, [&](size_t i) { return scores[i]; });
  const int64_t best_score = std::exchange(scores[best], INT32_MIN);
  const size_t second = best_index(tags_, [&](size_t i) { return scores[i]; });
  const int64_t lead = best_score - scores[second];
  const size_t sureness = lead < kMargin / 3 ? 1 : lead < kMargin ? 2 : 3;
  return static_cast<uint16_t>((sureness * Lexeme::kGuessedTags + best) * Lexeme::kGuessedTags +
                               second);
}

TagGuesser::Scores TagGuesser::scores_of(Vector vector) const {
  Scores scores{};
  for (size_t tag = 0; tag < tags_; ++tag) {
    scores[tag] = dot(vector, std::span(weights_).subspan(tag * dimensions_, dimensions_));
  }
  return scores;
}

void TagGuesser::add(Vector vector, size_t tag, int sign) {
  for (size_t i = 0, at = tag * dimensions_; i < dimensions_; ++i, ++at) {
    weights_[at] = clamped(weights_[at] + sign * vector[i]);
    late_changes_[at] += steps_ * sign * vector[i];
  }
}

}  // namespace arcmix
