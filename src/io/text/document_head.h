#pragma once

#include <string>

namespace arcmix {

/// What an output says of a document before its sentences.
struct DocumentHead {
  std::string id;
  /// For a row, a JSON object with its own fields. Empty for a file.
  std::string fields{};
  bool has_sentences_field = false;
};

}  // namespace arcmix
