#pragma once

#include "io/files/line_reader.h"

namespace arcmix {

/// The objects of JSON lines, or of one JSON array.
class JsonReader {
 public:
  /// `input` must outlive it. An array is read whole.
  JsonReader(LineReader& input, bool is_array);
  ~JsonReader();

  /// All views in it last until the next call.
  struct Object {
    /// Those of an inner object are named as in `post.body`.
    std::vector<std::string> names{};
    /// For each name: a string's text, another scalar as it is written, and the empty text for null
    /// and NaN. Nothing for an array, an object, or a string with a broken escape.
    std::vector<std::optional<std::string_view>> values{};
    std::string json{};  // On one line, with null for NaN and the infinities, which JSON lacks.
    uint64_t line = 0;
    std::string fault{};  // If it has one, only its line means anything.
  };

  /// False at the end.
  bool next(Object& object);

 private:
  class Array;
  class Flattener;

  LineReader& input_;
  std::unique_ptr<Array> array_;
  std::unique_ptr<Flattener> flattener_;
};

}  // namespace arcmix
