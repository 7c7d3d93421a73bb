#include "base/atomic_file.h"
#include "base/byte_size.h"
#include "cli/command.h"
#include "io/files/output_kind.h"
#include "io/files/treebank_parts.h"
#include "train/data/load_corpus.h"

namespace arcmix {
namespace {

ExitStatus run_encode(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const std::string path = arguments.required("output");
  const ChosenPart chosen = choose_part(arguments.paths(), TreebankPart::kTrain);
  // One file may well be dev data, which is encoded too.
  const CorpusRequest request{chosen.paths, arguments.format(),
                              arguments.has("partial") ? Heads::kPartial : Heads::kTreeIfAny,
                              arguments.has("skip-invalid"), chosen.paths.size() > 1};
  require_distinct(path, list_files(arguments.paths()));
  report_passed_over(chosen.passed_over);
  require_replaceable(path, OutputKind::kCorpus, arguments.has("force"));
  AtomicFile output(path, Audience(list_files(request.paths), path));
  output.require_seekable();
  ConsoleObserver console;
  Progress progress(&console);
  announce_files(request, progress);
  encode_text(
      request, output.file(), [](uint64_t) { return true; }, File(), progress);
  output.commit();
  progress.say(fmt::format("wrote {} ({})", path, format_bytes(output.file().size())));
  return kSuccess;
}

}  // namespace

Command encode_command() {
  return {"encode",
          "Turn a treebank into a compact indexed file",
          "--output FILE [OPTIONS] [PATH...]",
          "`arcmix train` takes that file in place of the text and gives the same model; each rank "
          "then reads only its own part. With no PATH it reads standard input.",
          "arcmix encode --output train.corpus treebank/",
          {{"output", "FILE", "where to write the encoded corpus"},
           force_option(),
           format_option(),
           columns_option(),
           {"partial", "", "accept sentences where some heads are _"},
           {"skip-invalid", "", "report bad sentences and go on without them"}},
          true,
          run_encode};
}

}  // namespace arcmix
