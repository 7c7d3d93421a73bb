#include "api/evaluate.h"

#include <nlohmann/json.hpp>
#include "api/tokens.h"
#include "api/tools.h"
#include "arcmix/score.h"
#include "base/unicode.h"

namespace arcmix {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kComparedMetrics{Metric::kUas, Metric::kLas, Metric::kTags};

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

Scores score_words(const std::vector<Sentence>& gold, const std::vector<Sentence>& system,
                   Convention convention, bool partial) {
  if (gold.size() != system.size()) {
    fail("gold has {} sentences, but system has {}", gold.size(), system.size());
  }
  Tally tally;
  uint64_t headless = 0;
  for (size_t i = 0; i < gold.size(); ++i) {
    const std::vector<Row> wanted = to_tokens(gold[i]);
    const std::vector<Row> given = to_tokens(system[i]);
    if (!std::ranges::equal(wanted, given, same_text, &Row::form, &Row::form)) {
      fail("gold and system have different words in sentence {}", i + 1);
    }
    if (!wanted.empty()) tally.add(wanted, given, convention);
    headless += std::ranges::count(wanted, kNoHead, &Row::head);
  }
  if (!partial && headless > 0 && headless < tally.all_words()) {
    fail("{} words in the gold data have no head, though others have one", headless);
  }
  return {tally.scored_words(),         tally.percent(Metric::kUas),
          tally.percent(Metric::kLas),  tally.percent(Metric::kLabel),
          tally.percent(Metric::kRoot), tally.percent(Metric::kSentenceUas),
          tally.percent(Metric::kTags)};
}

}  // namespace

Evaluation evaluate(const EvalOptions& options, const Warn& warn) {
  Evaluation result;
  for (const Grouping grouping : options.by) result.breakdowns.emplace_back(grouping);
  const auto test_part = [&](const TableSource& source) {
    return source.text ? source : TableSource(list_test_inputs(source.paths, warn));
  };
  const TableSource gold_source = test_part(options.gold);
  std::vector<TableSource> systems{test_part(options.system)};
  if (!options.compare.paths.empty()) systems.push_back(test_part(options.compare));
  AlignedReader reader(gold_source, systems, options.format, options.convention, warn,
                       options.partial);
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
    result.comparisons.push_back({metric, *percent, tests[i].test(options.samples, options.seed)});
  }
  if (!result.tally.percent(Metric::kUas) && !result.breakdowns.empty()) {
    fail("⟦--by⟧ needs trees in both the gold and the system data");
  }
  return result;
}

std::string evaluation_as_json(const Evaluation& result) {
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

Scores score(const std::vector<Sentence>& gold, const std::vector<Sentence>& system,
             Convention convention) {
  return score_words(gold, system, convention, false);
}

Scores score_partial(const std::vector<Sentence>& gold, const std::vector<Sentence>& system,
                     Convention convention) {
  return score_words(gold, system, convention, true);
}

}  // namespace arcmix
