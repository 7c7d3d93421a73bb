#include "learn/vectors/vector_file.h"

#include <cmath>

#include "base/error.h"
#include "base/hash.h"
#include "base/strings.h"
#include "base/unicode.h"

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

}  // namespace arcmix
