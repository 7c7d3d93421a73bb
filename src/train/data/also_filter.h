#pragma once

#include "format/record_coding.h"
#include "train/data/conventions.h"
#include "train/data/inputs.h"
#include "train/data/own_tags.h"
#include "train/data/portions.h"

namespace arcmix {

/// What came of one portion of `--also`.
struct Findings {
  enum Count : uint8_t {
    kValid,
    kInvalid,
    kInDev,
    kTooLong,
    kOtherTags,
    kOtherLabels,
    kOtherLemmas,
    kInnerRoots,
    kWords,
    kCounts
  };

  /// For passing it between ranks.
  void write(std::string& out) const;
  static Findings read(RecordCursor& in);

  std::array<uint64_t, kCounts> counts{};
  std::string place;
  std::string first_fault;
  std::string first_inner_root;  // The place of a word that is labelled root and has a head.
  std::string difference;        // From the conventions of `--train`, if it is plain.
  std::string encoded;           // The sentences to learn from, as a PartEncoder gives them.
};

/// Decides which sentences of `--also` are learnt from, and what of them. Threads may share it.
class AlsoFilter {
 public:
  /// This rank must hold all sentences of `inputs.train` and `inputs.dev`.
  AlsoFilter(const TrainingInputs& inputs, const TrainOptions& options, Progress& progress);

  Findings examine(const Portion& portion, const ReadOptions& reading, Arena& arena) const;

 private:
  /// Leaves the sentence only what can teach the model. False if it is to be left out.
  bool admit(TextSentence& sentence, Findings& found, std::string& buffer) const;

  uint32_t max_length_;
  OwnTags own_;
  Conventions conventions_;
  tsl::robin_set<uint64_t> dev_;
};

}  // namespace arcmix
