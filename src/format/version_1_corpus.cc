#include "format/version_1.h"

namespace arcmix::version_1 {

void read_analyses(ArchiveReader& in, std::vector<Analysis>& analyses) {
  for (uint64_t left = in.number(65535); left > 0; --left) {
    analyses.push_back({in.text(), in.text(), in.text(), in.number(), in.number()});
  }
}

void read_labels(ArchiveReader& in, std::vector<Label>& labels) {
  for (uint64_t left = in.number(1000); left > 0; --left) {
    labels.push_back({in.text(), in.number(), in.number()});
  }
}

CorpusSummary read_corpus_summary(ArchiveReader& in) {
  constexpr std::array kFormats{Format::kMalt, Format::kConllX, Format::kConllU, Format::kConll08,
                                Format::kTokens};
  CorpusSummary summary;
  summary.format = kFormats[in.number(kFormats.size() - 1)];
  for (uint64_t* number :
       {&summary.fingerprint, &summary.sentences, &summary.words, &summary.longest,
        &summary.sentences_with_trees, &summary.crossing_arcs, &summary.untokenised_words}) {
    *number = in.number();
  }
  in.block(summary.sentences_by_length);
  read_analyses(in, summary.analyses);
  read_labels(in, summary.labels);
  return summary;
}

}  // namespace arcmix::version_1
