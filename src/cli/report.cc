#include "report/report.h"

#include "cli/command.h"
#include "io/files/output_kind.h"
#include "io/files/text_output.h"
#include "model/model_file.h"
#include "report/learning_curves.h"

namespace arcmix {
namespace {

constexpr size_t kDefaultTrees = 100;

/// Its name, and how it was trained.
std::string describe_model(const std::string& path) {
  const StoredModel model = load_model(File::open(path));
  std::string text = path;
  const auto add = [&](std::string_view before, const Record::Value* value,
                       std::string_view after) {
    if (value != nullptr) text += fmt::format(", {}{}{}", before, to_text(*value), after);
  };
  add("trained on ", model.provenance.training.find("sentences"), " sentences");
  add("preset ", model.provenance.training.find("preset"), "");
  add("dev LAS ", model.provenance.dev_scores.find("las"), "");
  return text;
}

ParseReport report_parses(const Arguments& arguments) {
  const SentenceOrder order =
      arguments.choice<SentenceOrder>("order", kSentenceOrderNames).value_or(SentenceOrder::kInput);
  if (order == SentenceOrder::kMostErrors && !arguments.has("gold")) {
    fail<UsageError>("--order most-errors needs --gold");
  }
  const AlignedReader::Paths system = list_test_inputs(arguments.required_list("system"));
  const ReportOptions options{
      arguments.number("trees", 0, 100'000).value_or(kDefaultTrees), order,
      arguments.has("model") ? describe_model(arguments.text("model")) : ""};
  const auto convention = arguments.choice<Convention>("convention", kConventionNames);
  if (!arguments.has("gold")) {
    TextReader reader(
        system, {.given = arguments.format(), .heads = Heads::kPartial, .warn = print_warning});
    return {reader, options};
  }
  AlignedReader reader(list_test_inputs(arguments.list("gold")), {system}, arguments.format(),
                       convention, print_warning, arguments.has("partial"));
  return {reader, options};
}

ExitStatus run_report(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const bool has_parses =
      std::ranges::any_of(std::array{"gold", "system", "model", "order"},
                          [&](const char* name) { return arguments.has(name); });
  if (!has_parses && !arguments.has("log")) {
    fail<UsageError>("give --log, or --system with or without --gold, or both");
  }
  const std::string output = arguments.text("output", "-");
  for (const char* input : {"log", "gold", "system", "model"}) {
    require_distinct(output, list_files(arguments.list(input)));
  }
  require_replaceable(output, OutputKind::kPage, arguments.has("force"));
  std::vector<std::string> texts = list_files(arguments.list("system"));
  std::ranges::move(list_files(arguments.list("gold")), std::back_inserter(texts));
  const std::string curves =
      arguments.has("log") ? draw_learning_curves(arguments.list("log")) : "";
  std::optional<ParseReport> parses;
  if (has_parses) parses = report_parses(arguments);
  TextOutput page(output, Audience(texts, output));
  write_report(curves, parses ? &*parses : nullptr, page);
  page.commit();
  return kSuccess;
}

}  // namespace

Command report_command() {
  return {
      "report",
      "Write an HTML page about a run",
      "[--log FILE...] [--system PATH... [--gold PATH...]] [OPTIONS]",
      "The page stands alone. It has learning curves from logs, and a system's trees, shaded by "
      "their confidence if they have any. With gold it has the scores, and marks the errors.",
      "arcmix report --log train.log --gold test.conllu --system parsed.conllu --output run.html",
      {{"log", "FILE...", "from `arcmix train --log`; several runs are set side by side"},
       {"gold", "PATH...", "the right answers"},
       {"system", "PATH...", "the output to show"},
       {"model", "FILE", "the model that made it, to name on the page"},
       {"partial", "", "score just the words that have a gold head"},
       {"order", "NAME", list_names(kSentenceOrderNames) + " (default: input)"},
       {"convention", "NAME", list_names(kConventionNames) + " (default: by the gold format)"},
       {"trees", "N", fmt::format("how many sentences to draw (default: {})", kDefaultTrees)},
       output_option(),
       force_option(),
       format_option(),
       columns_option()},
      false,
      run_report};
}

}  // namespace arcmix
