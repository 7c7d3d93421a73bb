#include "api/tools.h"
#include "base/byte_size.h"
#include "io/files/output.h"
#include "io/files/treebank_parts.h"
#include "train/data/load_corpus.h"

namespace arcmix {

void encode_files(const FileJob& job, bool partial, bool skip_invalid) {
  const ChosenPart chosen = choose_part(job.paths, TreebankPart::kTrain);
  // One file may well be dev data, which is encoded too.
  const CorpusRequest request{chosen.paths, job.format,
                              partial ? Heads::kPartial : Heads::kTreeIfAny, skip_invalid,
                              chosen.paths.size() > 1};
  report_passed_over(chosen.passed_over);
  Output output(job.output, OutputKind::kCorpus, list_files(chosen.paths), job.force,
                list_files(job.paths));
  output.require_seekable();
  ConsoleObserver console;
  Progress progress(&console);
  announce_files(request, progress);
  encode_text(
      request, output.file(), [](uint64_t) { return true; }, File(), progress);
  output.commit();
  progress.say(fmt::format("wrote {} ({})", job.output, format_bytes(output.file().size())));
}

void check_treebank(const TableSource& source, bool is_dev) {
  const CorpusRequest request{source, {}, Heads::kTree, false, !is_dev};
  ConsoleObserver console;
  Progress progress(&console);
  announce_files(request, progress);
  encode_text(
      request, File::scratch(), [](uint64_t) { return false; }, File(), progress);
}

}  // namespace arcmix
