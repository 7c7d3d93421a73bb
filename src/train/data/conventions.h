#pragma once

#include <tsl/robin_map.h>
#include <functional>
#include <map>
#include "io/tables/sentence.h"

namespace arcmix {

/// What a sample of sentences shows of how they were annotated, and of their language.
class Conventions {
 public:
  /// Whether a sample of so many words is whole. A file that is too small to judge goes with the
  /// next.
  static bool is_enough(uint64_t words, bool ends_file) {
    return words >= (ends_file ? 2000 : 20'000);
  }

  void add(std::span<const Row> sentence);
  uint64_t words() const { return words_; }

  // Each of these says how the other's differ, with the counts, if they plainly do. It speaks of
  // this sample as "here" and of the other as "there".

  /// Each side has common labels that the other next to never uses. Subtypes do not count.
  std::optional<std::string> other_labels(const Conventions& other) const;
  /// Common kinds of word have their heads on the other side.
  std::optional<std::string> other_heads(const Conventions& other) const;
  /// The other's commonest words are rare here.
  std::optional<std::string> other_language(const Conventions& other) const;

 private:
  struct Use {
    uint64_t arcs = 0;
    uint64_t after_head = 0;
  };
  struct Uses {
    void add(std::string_view name, bool is_after_head);
    Use of(std::string_view name) const;
    /// In percent of the arcs. It adds the commonest of them to `examples`.
    uint64_t share_lacking_in(const Uses& other, std::vector<std::string>& examples) const;

    std::map<std::string, Use, std::less<>> by_name;
    uint64_t arcs = 0;
  };

  uint64_t words_ = 0;
  Uses labels_;
  Uses upos_;
  Uses xpos_;
  tsl::robin_map<uint64_t, uint64_t> forms_;  // By hash, without punctuation.
};

/// Cuts a stream of sentences into samples.
class FileSampler {
 public:
  using Judge = std::function<void(const std::string& place, Conventions& sample)>;

  explicit FileSampler(Judge judge) : judge_(std::move(judge)) {}

  void add(const TextSentence& sentence);
  /// Judges what is left.
  void finish();

 private:
  Judge judge_;
  Conventions sample_;
  std::string file_;
  std::string place_;  // Where the sample starts, or its last file.
};

}  // namespace arcmix
