#pragma once

#include "report/exhibit.h"

namespace arcmix {

/// The words in ten bands by the chance of their head and, with gold, how many in each were right.
class ConfidenceTable {
 public:
  void add(const Exhibit& exhibit);
  bool empty() const { return words_ == 0; }
  std::string html() const;

 private:
  struct Band {
    uint64_t words = 0;
    uint64_t probabilities = 0;
    uint64_t right = 0;
  };

  std::array<Band, 10> bands_;
  uint64_t words_ = 0;
  bool has_gold_ = false;
};

}  // namespace arcmix
