#include <filesystem>

#include "base/atomic_file.h"
#include "base/byte_size.h"
#include "cli/command.h"
#include "corpus/output_kind.h"
#include "train/load_corpus.h"

namespace arcmix {
namespace {

ExitStatus run_encode(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const std::string path = arguments.required("output");
  // Dev data is encoded too, so only a folder is likely to hold a part that was not meant.
  const auto is_folder = [](const std::string& input) {
    std::error_code reported_later;
    return std::filesystem::is_directory(input, reported_later);
  };
  const CorpusRequest request{arguments.paths(), arguments.format(),
                              arguments.has("partial") ? Heads::kPartial : Heads::kTreeIfAny,
                              arguments.has("skip-invalid"),
                              std::ranges::any_of(arguments.paths(), is_folder)};
  require_distinct(path, list_files(request.paths));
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
