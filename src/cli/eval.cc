#include <nlohmann/json.hpp>

#include "base/unicode.h"
#include "cli/command.h"
#include "io/files/text_output.h"
#include "eval/aligned_reader.h"
#include "eval/bootstrap.h"
#include "eval/breakdown.h"

namespace arcmix {
namespace {

using Json = nlohmann::ordered_json;

constexpr uint32_t kDefaultSamples = 10'000;
constexpr std::array kComparedMetrics{Metric::kUas, Metric::kLas, Metric::kTags};

struct Comparison {
  Metric metric;
  double other;
  PairedBootstrap::Result test;
};

struct Evaluation {
  Convention convention = Convention::kUd;
  Tally tally;
  Conll18Table conll18;
  bool split_alike = true;
  std::vector<Breakdown> breakdowns;
  std::vector<Comparison> comparisons;
};

Evaluation evaluate(const Arguments& arguments, const Warn& warn) {
  Evaluation result;
  for (const std::string& name : arguments.list("by")) {
    result.breakdowns.emplace_back(
        static_cast<Grouping>(Arguments::index_in(kGroupingNames, "by", name)));
  }
  const auto convention = arguments.choice<Convention>("convention", kConventionNames);
  const auto samples = arguments.number("samples", 100, 10'000'000).value_or(kDefaultSamples);
  const uint64_t seed = arguments.number("seed", 0, UINT64_MAX).value_or(1);
  const GivenFormat given = arguments.format();
  const AlignedReader::Paths system = arguments.required_list("system");
  const AlignedReader::Paths gold_files = list_test_inputs(arguments.required_list("gold"), warn);
  std::vector<AlignedReader::Paths> systems{list_test_inputs(system, warn)};
  if (arguments.has("compare"))
    systems.push_back(list_test_inputs(arguments.list("compare"), warn));
  AlignedReader reader(gold_files, systems, given, convention, warn, arguments.has("partial"));

  Tally other;
  std::array<PairedBootstrap, kComparedMetrics.size()> tests;
  while (reader.next()) {
    const std::span<const Row> gold = reader.gold().tokens;
    const Tally before = result.tally;
    result.convention = reader.convention();
    result.tally.add(gold, reader.system().tokens, result.convention);
    for (Breakdown& breakdown : result.breakdowns) {
      breakdown.add(gold, reader.system().tokens, result.convention);
    }
    if (systems.size() == 1) continue;
    const Tally other_before = other;
    other.add(gold, reader.system(1).tokens, result.convention);
    for (size_t i = 0; i < tests.size(); ++i) {
      const Metric metric = kComparedMetrics[i];
      tests[i].add(other.total(metric) - before.total(metric),
                   result.tally.right(metric) - before.right(metric),
                   other.right(metric) - other_before.right(metric));
    }
  }
  result.conll18 = reader.conll18();
  result.split_alike = reader.is_split_alike();
  for (size_t i = 0; i < tests.size(); ++i) {
    const Metric metric = kComparedMetrics[i];
    const std::optional<double> percent = other.percent(metric);
    if (!percent || !result.tally.percent(metric)) continue;
    result.comparisons.push_back({metric, *percent, tests[i].test(samples, seed)});
  }
  if (!result.tally.percent(Metric::kUas) && !result.breakdowns.empty()) {
    fail("--by needs trees in both the gold and the system data");
  }
  return result;
}

Json conll18_as_json(const Conll18Table& table) {
  Json json;
  for (size_t row = 0; row < Conll18Table::kRows; ++row) {
    Json& entry = json[std::string(Conll18Table::kNames[row])];
    const std::optional<Conll18Table::Scores> scores = table.scores(row);
    if (!scores) continue;
    entry = {{"precision", scores->precision}, {"recall", scores->recall}, {"f1", scores->f1}};
    if (scores->aligned_accuracy) entry["aligned_accuracy"] = *scores->aligned_accuracy;
  }
  return json;
}

std::string as_json(const Evaluation& result) {
  const Tally& tally = result.tally;
  Json json{{"convention", kConventionNames[index_of(result.convention)]},
            {"sentences", tally.sentences()},
            {"words", tally.scored_words()},
            {"all_words", tally.all_words()}};
  for (size_t i = 0; i < kMetricNames.size(); ++i) {
    const std::optional<double> percent = tally.percent(static_cast<Metric>(i));
    json[std::string(kMetricNames[i])] = percent ? Json(*percent) : Json();
  }
  json["split_alike"] = result.split_alike;
  if (result.convention == Convention::kUd) json["conll18"] = conll18_as_json(result.conll18);
  for (const Breakdown& breakdown : result.breakdowns) {
    Json& rows = json["by"][json_key(kGroupingNames[index_of(breakdown.grouping())])];
    rows = Json::array();
    for (const Breakdown::Line& row : breakdown.rows()) {
      const Json las = percent_of(row.labelled_heads, row.words);
      rows.push_back({{"name", row.name},
                      {"words", row.words},
                      {"uas", percent_of(row.heads, row.words)},
                      {"las", tally.percent(Metric::kLas) ? las : Json()}});
    }
  }
  for (const auto& [metric, other, test] : result.comparisons) {
    json["compare"][std::string(kMetricNames[index_of(metric)])] = {{"score", other},
                                                                    {"difference", test.difference},
                                                                    {"low", test.low},
                                                                    {"high", test.high},
                                                                    {"p_value", test.p_value}};
  }
  return printable(json.dump(2)) + "\n";
}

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
  const Arguments arguments(command, line);
  const Evaluation result = evaluate(arguments, print_warning);
  write_text("-", arguments.has("json") ? as_json(result) : as_table(result));
  return kSuccess;
}

}  // namespace

std::string eval_as_json(const CommandLine& line, const Warn& warn) {
  return as_json(evaluate({eval_command(), line}, warn));
}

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
       {"samples", "N", fmt::format("for the bootstrap (default: {})", kDefaultSamples)},
       {"seed", "N", "for the bootstrap (default: 1)"}},
      false,
      run_eval};
}

}  // namespace arcmix
