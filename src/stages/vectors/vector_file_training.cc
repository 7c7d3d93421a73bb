#include "stages/vectors/vector_file_training.h"

#include <cmath>

#include "base/error.h"
#include "base/unicode.h"
#include "corpus/columns.h"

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

}  // namespace

bool VectorReader::next() {
  while (const std::optional<std::string_view> line = lines_.next()) {
    fields_.clear();
    for_each_word(*line, [&](std::string_view field) {
      // More are a mistake however many, and must not take the memory.
      if (fields_.size() < 2 * kMostDimensions) fields_.push_back(field);
    });
    if (fields_.empty()) continue;
    try {
      const bool is_first = dimensions_ == 0;
      if (is_first) dimensions_ = is_header() ? *parse_index(fields_[1]) : fields_.size() - 1;
      if (dimensions_ == 0 || dimensions_ > kMostDimensions) {
        fail("a vector must have from 1 to {} numbers, with spaces between them", kMostDimensions);
      }
      if (is_first && is_header()) {
        promised_words_ = *parse_index(fields_[0]);
        continue;
      }
      read_numbers();
      return true;
    } catch (const Error& error) {
      fail("{}:{}: {}", lines_.name(), lines_.line_number(),
           is_utf8(*line) ? error.what() : "not text; save the vectors in the text format");
    }
  }
  if (numbers_.empty()) fail("{}: there are no vectors in it", lines_.name());
  return false;
}

bool VectorReader::is_header() const {
  return fields_.size() == 2 && parse_index(fields_[0]) && parse_index(fields_[1]);
}

void VectorReader::read_numbers() {
  // GloVe has words with spaces in them.
  const size_t word_fields = fields_.size() - std::min(fields_.size(), dimensions_);
  const bool too_many = word_fields > 1 && number_in(fields_[word_fields - 1]);
  if (word_fields == 0 || too_many) {
    fail("{} numbers follow the word {}, but the file's vectors have {}", fields_.size() - 1,
         quote(fields_[0]), dimensions_);
  }
  const std::string_view last = fields_[word_fields - 1];
  word_ = {fields_[0].data(), last.data() + last.size()};
  numbers_.clear();
  for (const std::string_view field : std::span(fields_).subspan(word_fields)) {
    const std::optional<float> number = number_in(field);
    if (!number) fail("{} is not a finite number like -0.25", quote(field));
    numbers_.push_back(*number);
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
