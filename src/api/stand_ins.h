#pragma once

#include "api/treebank_text.h"
#include "base/file.h"

namespace arcmix {

/// Scratch files that stand in for sentences in memory, where a command's options take paths.
class StandIns {
 public:
  /// Returns a path that lasts as long as this object.
  std::string add(std::string name, const std::vector<Sentence>& sentences, Format format,
                  const Pulse& pulse = {});

  /// The message with names in place of those paths.
  std::string reword(std::string_view message) const;

  /// Throws the exception that is being handled, reworded if it is about the data.
  [[noreturn]] void rethrow() const;

 private:
  std::vector<File> files_;
};

/// The format that all the sentences were read in, or else CoNLL-U.
Format common_format(const std::vector<Sentence>& sentences);

}  // namespace arcmix
