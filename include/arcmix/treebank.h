#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arcmix/error.h"
#include "arcmix/format.h"

namespace arcmix {

/// Text is UTF-8. A field that is not known is empty, never `_`. A form or a lemma has at most
/// 4,096 bytes.
struct Word {
  std::string form{};
  std::string lemma{};
  std::string upos{};
  std::string xpos{};  ///< The only tag of Malt-TAB, CoNLL-2008 and CoNLL-2009 is here.
  std::string feats{};
  int head = -1;  ///< 1 is the first word, 0 the root, and -1 not known.
  std::string label{};
  /// The probabilities that the head and the label are right, to three places: from
  /// `ParseOptions::confidence`, or from HeadProb and LabelProb in MISC.
  std::optional<double> head_probability{};
  std::optional<double> label_probability{};

  /// Where its token stands in the raw text, in Unicode characters from 0, with `end` just past it.
  /// They come from `Model::tokenise` or from TokenRange in MISC, and are not written. The words of
  /// a multiword token share them.
  std::optional<std::size_t> start{};
  std::optional<std::size_t> end{};

  /// Compares the fields from `form` to `label`.
  bool operator==(const Word& other) const {
    return form == other.form && lemma == other.lemma && upos == other.upos && xpos == other.xpos &&
           feats == other.feats && head == other.head && label == other.label;
  }
};

struct Sentence {
  std::vector<Word> words{};

  /// The lines that the sentence was read from, if it was, and their format. They let
  /// `write_treebank` keep comments, ranges and the columns that `Word` has no field for.
  std::string source{};
  Format source_format = Format::kConllU;
  std::string source_columns{};  ///< Their names, where they are not the format's usual ones.

  /// The probability that an average word has the right head and label, as in `# confidence`.
  std::optional<double> confidence{};
};

/// Gets each warning that the command would print: of files that are passed over, of input that is
/// hardly meant, and of what a format cannot hold. If it is empty, they go to standard error.
using OnWarning = std::function<void(const std::string& warning)>;

struct WriteOptions {
  /// Replaces a file even if arcmix did not write it, or it has been changed since.
  bool force = false;
  OnWarning on_warning{};
};

/// Reads a file, a `.gz` file, a folder, or standard input for `-`. The format is recognised file
/// by file unless it is given. Any heads may be missing, but they may have no cycle.
ARCMIX_API std::vector<Sentence> read_treebank(const std::string& path,
                                               std::optional<Format> format = std::nullopt,
                                               const OnWarning& on_warning = {});

/// `read_treebank` for any other table, whose columns are named as in "ID,FORM,_,XPOS,HEAD,DEPREL".
ARCMIX_API std::vector<Sentence> read_table(const std::string& path, const std::string& columns,
                                            const OnWarning& on_warning = {});

/// Replaces the file atomically; `-` is standard output. Without `format`, an extension that names
/// one chooses it. Otherwise the sentences are written as they were read, and it throws if that
/// would mix different columns in one file. Probabilities are written where the format has MISC. In
/// CoNLL-U, a `sent_id` that was used already gets a suffix. It throws before replacing a file that
/// is not an unchanged output of arcmix.
ARCMIX_API void write_treebank(const std::string& path, const std::vector<Sentence>& sentences,
                               std::optional<Format> format = std::nullopt,
                               const WriteOptions& options = {});

/// Like `read_treebank` and `write_treebank`, for text in memory.
ARCMIX_API std::vector<Sentence> treebank_from_string(std::string_view text,
                                                      std::optional<Format> format = std::nullopt,
                                                      const OnWarning& on_warning = {});
ARCMIX_API std::string treebank_to_string(const std::vector<Sentence>& sentences,
                                          std::optional<Format> format = std::nullopt,
                                          const OnWarning& on_warning = {});

}  // namespace arcmix
