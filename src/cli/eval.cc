
#include "api/evaluate.h"
#include "api/tools.h"
#include "base/unicode.h"
#include "cli/command.h"

namespace arcmix {
namespace {

std::string padded(std::string_view text) {
  constexpr size_t kWidth = 26;
  return std::string(text) + std::string(kWidth - std::min(kWidth - 1, display_width(text)), ' ');
}

std::string conll18_as_table(const Conll18Table& table) {
  std::string text = fmt::format("{}precision  recall      F1  aligned\n", padded("CoNLL 2018"));
  for (size_t row = 0; row < Conll18Table::kRows; ++row) {
    const std::optional<Conll18Table::Scores> scores = table.scores(row);
    if (!scores) continue;
    text += fmt::format("{}{:9.2f}{:8.2f}{:8.2f}", padded(Conll18Table::kTitles[row]),
                        scores->precision, scores->recall, scores->f1);
    text += scores->aligned_accuracy ? fmt::format("{:9.2f}\n", *scores->aligned_accuracy) : "\n";
  }
  return text;
}

std::string main_scores(const Evaluation& result) {
  const Tally& tally = result.tally;
  // The CoNLL 2018 table has no scores for partial trees.
  const bool is_partial = tally.percent(Metric::kUas) && !result.conll18.scores(Conll18Table::kUas);
  if (!result.split_alike && !is_partial) {
    const bool has_more = !result.breakdowns.empty() || !result.comparisons.empty();
    return fmt::format(
        "Aligned a different split with {} gold words in {} sentences\n\n{}{}", tally.all_words(),
        tally.sentences(), conll18_as_table(result.conll18),
        has_more ? "\nThe scores below are shares of the gold words, as recall is.\n" : "");
  }
  std::string text = fmt::format("Scored {} of {} words in {} sentences\n\n", tally.scored_words(),
                                 tally.all_words(), tally.sentences());
  for (size_t i = 0; i < kMetricTitles.size(); ++i) {
    if (const std::optional<double> percent = tally.percent(static_cast<Metric>(i))) {
      text += fmt::format("{}{:7.2f}\n", padded(kMetricTitles[i]), *percent);
    }
  }
  if (result.convention != Convention::kUd || !tally.percent(Metric::kLas)) return text;
  using enum Conll18Table::Measure;
  for (const size_t row : {kLemmas, kClas, kMlas, kBlex}) {
    if (const std::optional<Conll18Table::Scores> scores = result.conll18.scores(row)) {
      text += fmt::format("{}{:7.2f}\n", padded(Conll18Table::kTitles[row]), scores->f1);
    }
  }
  return text;
}

std::string as_table(const Evaluation& result) {
  const Tally& tally = result.tally;
  std::string text =
      fmt::format("Convention: {} ({})\n{}", kConventionNames[index_of(result.convention)],
                  describe(result.convention), main_scores(result));
  const bool labelled = tally.percent(Metric::kLas).has_value();
  for (const Breakdown& breakdown : result.breakdowns) {
    if (breakdown.rows().empty()) {
      text += fmt::format("\nThe gold data has no {} to group words by.\n",
                          kGroupingNames[index_of(breakdown.grouping())]);
      continue;
    }
    text += fmt::format("\n{}  words     UAS{}\n",
                        padded(kGroupingNames[index_of(breakdown.grouping())]),
                        labelled ? "     LAS" : "");
    for (const Breakdown::Line& row : breakdown.rows()) {
      text += fmt::format("{}{:7}{:8.2f}", padded(printable(row.name)), row.words,
                          percent_of(row.heads, row.words));
      text += labelled ? fmt::format("{:8.2f}\n", percent_of(row.labelled_heads, row.words)) : "\n";
    }
  }
  if (!result.comparisons.empty()) {
    text += fmt::format("\n{}  score  difference      95% interval  p-value\n",
                        padded("Compared system"));
  }
  for (const auto& [metric, other, test] : result.comparisons) {
    text += fmt::format("{}{:7.2f}{:+12.2f}{:>18}{:9.4f}\n",
                        padded(kMetricTitles[index_of(metric)]), other, test.difference,
                        fmt::format("{:+.2f} to {:+.2f}", test.low, test.high), test.p_value);
  }
  return text;
}

ExitStatus run_eval(const Command& command, const CommandLine& line) {
  const Arguments arguments(command.syntax(), line);
  EvalOptions options{arguments.required_list("gold"),
                      arguments.required_list("system"),
                      arguments.list("compare"),
                      arguments.format(),
                      arguments.choice<Convention>("convention", kConventionNames),
                      arguments.has("partial")};
  for (const std::string& name : arguments.list("by")) {
    options.by.push_back(static_cast<Grouping>(choice_for("by", name, kGroupingNames)));
  }
  options.samples = arguments.number("samples", 100, 10'000'000).value_or(options.samples);
  options.seed = arguments.number("seed", 0, UINT64_MAX).value_or(options.seed);
  const Evaluation result = evaluate(options, print_warning);
  write_to_standard_output(arguments.has("json") ? evaluation_as_json(result) : as_table(result));
  return kSuccess;
}

}  // namespace

Command eval_command() {
  return {
      "eval",
      "Score parses and tags against gold data",
      "--gold PATH... --system PATH... [OPTIONS]",
      "Both sides must have the same sentences and words, in any formats. With the ud convention "
      "the system may split the same text differently, and gets the CoNLL 2018 table.",
      "arcmix eval --gold test.conllu --system parsed.conllu --by label",
      {{"gold", "PATH...", "the right answers"},
       {"system", "PATH...", "the output to score"},
       {"convention", "NAME", list_names(kConventionNames) + " (default: by the gold format)"},
       format_option(),
       columns_option(),
       {"partial", "", "score just the words that have a gold head"},
       {"json", "", "print JSON instead of a table"},
       {"by", "GROUP...", "break errors down by " + list_names(kGroupingNames)},
       {"compare", "PATH...",
        "the files of one other system, tested against the first by bootstrap"},
       {"samples", "N", fmt::format("for the bootstrap (default: {})", EvalOptions().samples)},
       {"seed", "N", "for the bootstrap (default: 1)"}},
      false,
      run_eval};
}

}  // namespace arcmix
