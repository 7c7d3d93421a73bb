#include "cli/command.h"

#include <utility>
#include "corpus/converter.h"
#include "corpus/reader.h"
#include "corpus/text_output.h"

namespace arcmix {
namespace {

ExitStatus run_convert(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const std::string target = arguments.required("to");
  Converter converter(static_cast<Format>(Arguments::index_in(kFormatNames, "to", target)));
  require_distinct(arguments.text("output"), list_files(arguments.paths()));
  TextReader reader(arguments.paths(), {arguments.format(), Heads::kTreeIfAny});
  TextOutput output(arguments.text("output", "-"));
  std::string text;
  for (TextSentence sentence; reader.next(sentence);) {
    converter.convert(sentence, text);
    if (text.size() >= TextOutput::kLargePiece) output.write(std::exchange(text, {}));
  }
  output.write(text);
  output.commit();
  for (const auto& [what, count] : converter.losses()) {
    tell(fmt::format("warning: {} cannot hold {}: {} left out", target, what, count));
  }
  return kSuccess;
}

}  // namespace

Command convert_command() {
  return {"convert",
          "Convert a treebank to another format",
          "--to NAME [OPTIONS] [PATH...]",
          "It says what the target format cannot hold. With no PATH it reads standard input.",
          "arcmix convert --to malt --output train.tab train.conllu",
          {{"to", "NAME", list_names(kFormatNames)}, output_option(), format_option()},
          true,
          run_convert};
}

}  // namespace arcmix
