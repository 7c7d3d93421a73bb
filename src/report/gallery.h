#pragma once

#include "io/files/output.h"
#include "report/exhibit.h"

namespace arcmix {

enum class SentenceOrder : uint8_t { kInput, kLeastSure, kMostErrors };
constexpr std::array<std::string_view, 3> kSentenceOrderNames{"input", "least-sure", "most-errors"};

/// Pictures of the sentences that come first in an order. They wait in a scratch file, since any
/// later sentence may outrank them.
class Gallery {
 public:
  Gallery(SentenceOrder order, size_t room) : order_(order), room_(room) {}

  void add(const Exhibit& exhibit);

  /// Throws if there was no sentence, or none had what the order goes by.
  void require_order() const;

  /// `legend` is HTML.
  void write_to(Output& output, std::string_view legend) const;

 private:
  struct Picture {
    auto operator<=>(const Picture&) const = default;

    int64_t rank;
    uint64_t offset;  // Later sentences lie later, so this breaks ties.
    uint64_t bytes;
  };

  SentenceOrder order_;
  size_t room_;
  uint64_t sentences_ = 0;
  bool has_confidence_ = false;
  std::vector<Picture> kept_;  // A heap, with the first to go on top.
  File file_;
  uint64_t file_bytes_ = 0;
};

}  // namespace arcmix
