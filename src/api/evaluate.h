#pragma once

#include "eval/aligned_reader.h"
#include "eval/bootstrap.h"
#include "eval/tally.h"

namespace arcmix {

/// As for `arcmix eval`.
struct EvalOptions {
  TableSource gold{};
  TableSource system{};
  TableSource compare{};  // May have no paths.
  GivenFormat format{};
  std::optional<Convention> convention{};
  bool partial = false;
  std::vector<Grouping> by{};
  uint64_t samples = 10'000;
  uint64_t seed = 1;
};

struct Comparison {
  Metric metric;
  double other;
  PairedBootstrap::Result test;
};

struct Evaluation {
  Convention convention = Convention::kUd;
  Tally tally;
  Conll18Table conll18;
  bool split_alike = true;
  std::vector<Breakdown> breakdowns;
  std::vector<Comparison> comparisons;
};

Evaluation evaluate(const EvalOptions& options, const Warn& warn);

/// What `arcmix eval --json` prints.
std::string evaluation_as_json(const Evaluation& result);

}  // namespace arcmix
