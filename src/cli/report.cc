#include "report/report.h"

#include "cli/command.h"
#include "corpus/text_output.h"
#include "report/learning_curves.h"

namespace arcmix {
namespace {

constexpr size_t kDefaultTrees = 100;

ExitStatus run_report(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const bool has_parses = arguments.has("gold") || arguments.has("system");
  if (!has_parses && !arguments.has("log")) {
    fail<UsageError>("give --log, or --gold and --system, or all three");
  }
  const std::string output = arguments.text("output", "-");
  for (const char* input : {"log", "gold", "system"}) {
    require_distinct(output, list_files(arguments.list(input)));
  }
  const std::string curves =
      arguments.has("log") ? draw_learning_curves(arguments.text("log")) : "";
  std::optional<ParseReport> parses;
  if (has_parses) {
    AlignedReader reader(list_inputs(arguments.required_list("gold")),
                         {list_inputs(arguments.required_list("system"))}, arguments.format(),
                         arguments.choice<Convention>("convention", kConventionNames),
                         print_warning);
    parses.emplace(reader, arguments.number("trees", 0, 100'000).value_or(kDefaultTrees));
  }
  TextOutput page(output);
  write_report(curves, parses ? &*parses : nullptr, page);
  page.commit();
  return kSuccess;
}

}  // namespace

Command report_command() {
  return {
      "report",
      "Write an HTML page about a run",
      "[--log FILE] [--gold PATH... --system PATH...] [OPTIONS]",
      "The page stands alone. It has learning curves from a log, and from gold and system "
      "files the scores and the trees, with their errors marked.",
      "arcmix report --log train.log --gold test.conllu --system parsed.conllu --output run.html",
      {{"log", "FILE", "from `arcmix train --log`"},
       {"gold", "PATH...", "the right answers"},
       {"system", "PATH...", "the output to show"},
       {"convention", "NAME", list_names(kConventionNames) + " (default: by the gold format)"},
       {"trees", "N", fmt::format("how many sentences to draw (default: {})", kDefaultTrees)},
       output_option(),
       format_option(),
       columns_option()},
      false,
      run_report};
}

}  // namespace arcmix
