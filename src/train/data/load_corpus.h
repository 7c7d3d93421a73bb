#pragma once

#include "format/encoded_corpus.h"
#include "learn/progress.h"

namespace arcmix {

struct CorpusRequest {
  TableSource source;
  GivenFormat format;
  Heads heads;
  bool skip_invalid;
  bool is_for_training = true;  // Otherwise it is dev data, or from `--also`.
  bool needs_arcs = true;
};

/// Refuses a path that is named as a test part beside a train part, and warns of other paths whose
/// names say that they are held out. With `has_train`, the train part is elsewhere.
void check_named_parts(const std::vector<std::string>& paths, bool has_train, Progress& progress);

/// Says which files will be read and which passed over, and checks the names of training files.
void announce_files(const CorpusRequest& request, Progress& progress);

/// A collective. It announces the files, and returns standard input if that is one of them.
File open_sources(const CorpusRequest& request, Communicator& ranks, Progress& progress);

/// All three must outlive the result.
ReadOptions read_options_for(const CorpusRequest& request, const File& standard_input,
                             Progress& progress);

/// Says how far reading is, if that is due.
void report_reading(const CorpusSummary& so_far, Progress& progress);

/// Encodes text into `file`, keeping the sentences that `keep` names, and reports as it goes. It
/// refuses text without any sentence, and takes a sentence without words, or with a parser's
/// guesses, for invalid. Files that plainly disagree are refused too. `standard_input`, if open,
/// stands in for `-`.
void encode_text(const CorpusRequest& request, const File& file,
                 const std::function<bool(uint64_t)>& keep, const File& standard_input,
                 Progress& progress);

/// A collective. Opens an encoded corpus, or encodes text into a scratch file, and checks the
/// sentences that this rank `owns`. It can read no others.
std::unique_ptr<EncodedCorpus> load_corpus(const CorpusRequest& request,
                                           const std::function<bool(uint64_t)>& owns,
                                           Communicator& ranks, Progress& progress);

}  // namespace arcmix
