#include "api/tools.h"
#include "api/get.h"
#include "cli/command.h"

namespace arcmix {
namespace {

FileJob file_job(const Arguments& arguments) {
  return {arguments.paths(), arguments.format(), arguments.text("output", "-"),
          arguments.has("force")};
}

/// The formats, and then `text` and those of records.
std::vector<std::string_view> target_names() {
  std::vector<std::string_view> names(kFormatNames.begin(), kFormatNames.end());
  names.push_back(kRawTextNames[index_of(RawText::kParagraphs)]);
  names.insert(names.end(), kTargetNames.begin() + 1, kTargetNames.end());
  return names;
}

ExitStatus run_convert(const Command& command, const CommandLine& line) {
  const Arguments arguments(command.syntax(), line);
  arguments.choice<size_t>("to", target_names());
  std::string to = format_of_output(arguments.text("output"), arguments.text("to"), target_names());
  if (to.empty()) to = arguments.required("to");
  const Target target = find_name<Target>(kTargetNames, to).value_or(Target::kTable);
  if (target == Target::kTable) {
    convert_files(file_job(arguments), find_name<Format>(kFormatNames, to));
  } else {
    convert_to_records(file_job(arguments), target);
  }
  return kSuccess;
}

ExitStatus run_encode(const Command& command, const CommandLine& line) {
  const Arguments arguments(command.syntax(), line);
  arguments.required("output");
  encode_files(file_job(arguments), arguments.has("partial"), arguments.has("skip-invalid"));
  return kSuccess;
}

ExitStatus run_check(const Command& command, const CommandLine& line) {
  const Arguments arguments(command.syntax(), line);
  const Heads whole = arguments.has("tagger-only") ? Heads::kTreeIfAny : Heads::kTree;
  const Heads heads = arguments.has("partial") ? Heads::kPartial : whole;
  return check_files(file_job(arguments), heads) ? kSuccess : kFailure;
}

ExitStatus run_info(const Command& command, const CommandLine& line) {
  const Arguments arguments(command.syntax(), line);
  if (arguments.paths().size() != 1 || arguments.paths()[0] == "-") {
    fail<UsageError>("give one model file: arcmix info MODEL");
  }
  const ModelView view = arguments.has("templates") ? ModelView::kTemplates
                         : arguments.has("json")    ? ModelView::kJson
                                                    : ModelView::kText;
  write_to_standard_output(describe_model(find_model(arguments.paths()[0]), view));
  return kSuccess;
}

ExitStatus run_report(const Command& command, const CommandLine& line) {
  const Arguments arguments(command.syntax(), line);
  const bool has_parses =
      std::ranges::any_of(std::array{"gold", "system", "model", "order"},
                          [&](const char* name) { return arguments.has(name); });
  if (!has_parses && !arguments.has("log")) {
    fail<UsageError>("give --log, or --system with or without --gold, or both");
  }
  ReportJob job{file_job(arguments),
                arguments.list("log"),
                arguments.list("gold"),
                arguments.text("model"),
                arguments.choice<Convention>("convention", kConventionNames),
                arguments.has("partial")};
  job.order = arguments.choice<SentenceOrder>("order", kSentenceOrderNames).value_or(job.order);
  if (job.order == SentenceOrder::kMostErrors && job.gold.empty()) {
    fail<UsageError>("--order most-errors needs --gold");
  }
  job.paths = has_parses ? arguments.required_list("system") : std::vector<std::string>();
  job.trees = arguments.number("trees", 0, 100'000).value_or(job.trees);
  write_report(job);
  return kSuccess;
}

}  // namespace

Command convert_command() {
  return {
      "convert",
      "Convert a treebank to another format",
      "[--to NAME] [OPTIONS] [PATH...]",
      "It says what the target format cannot hold. `text` is the text that the treebank came from, "
      "with a blank line between paragraphs. With no PATH it reads standard input.",
      "arcmix convert --to malt --output train.tab train.conllu",
      {{"to", "NAME", list_names(target_names()) + " (default: by the extension of --output)"},
       output_option(),
       force_option(),
       format_option(),
       columns_option()},
      true,
      run_convert};
}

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

Command check_command() {
  return {"check",
          "List a treebank's faults, and describe it",
          "[OPTIONS] [PATH...]",
          "Each fault is shown with its file and line; the figures are for the sentences without "
          "any, but partial trees are always counted. It exits with 1 if there is a fault. With no "
          "PATH it reads standard input.",
          "arcmix check train.conllu dev.conllu",
          {format_option(),
           columns_option(),
           {"partial", "", "missing heads are no faults, and are only counted"},
           {"tagger-only", "", "the data is for a tagger, and needs no trees"}},
          true,
          run_check};
}

Command info_command() {
  return {"info",
          "Describe a model",
          "[OPTIONS] MODEL",
          "It shows the columns that the model needs, its size by stage, how it was trained, and "
          "its scores.",
          "arcmix info my.model",
          {{"json", "", "print JSON instead of text"},
           {"templates", "", "print only its feature templates, as `train --features` takes them"}},
          true,
          run_info};
}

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
       {"trees", "N", fmt::format("how many sentences to draw (default: {})", ReportJob().trees)},
       output_option(),
       force_option(),
       format_option(),
       columns_option()},
      false,
      run_report};
}

}  // namespace arcmix
