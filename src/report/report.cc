#include "report/report.h"

#include <fmt/format.h>

#include "base/unicode.h"
#include "report/html.h"
#include "report/tree_picture.h"

namespace arcmix {
namespace {

constexpr size_t kRowsShown = 10;

constexpr std::string_view kPageStart = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>arcmix report</title><style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1f2430; background: #fff; max-width: 1100px; margin: 1.5em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.5em } h2 { font-size: 1.2em; border-bottom: 1px solid #d8dce3 } h3 { font-size: 1em; margin: .8em 0 .2em }
.row { display: flex; flex-wrap: wrap; gap: .5em 2em; align-items: flex-start }
.row > * { max-width: 100%; overflow-x: auto } summary { color: #5a6272; font-size: 12px; cursor: pointer }
figure { margin: 0; width: 320px } figcaption, .note { color: #5a6272; font-size: 12px } figcaption span { margin-left: .6em; font-weight: 600 }
table { display: block; overflow-wrap: normal; border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 13px }
th, td { padding: 1px 7px; text-align: right } th { border-bottom: 1px solid #d8dce3 }
th:first-child, td:first-child { text-align: left; padding-left: 0; unicode-bidi: isolate }
.sentence { overflow-x: auto; border-bottom: 1px solid #eceef2; margin-bottom: .6em } .note strong { color: #1f2430 }
.chart text { fill: currentColor; text-anchor: middle; font-size: 11px }
.chart { color: #5a6272 } .chart .y { text-anchor: end } .grid { stroke: #e4e7ec }
polyline { fill: none; stroke: currentColor; stroke-width: 1.6 } circle { fill: currentColor }
.curve0 { color: #1f62c4 } .curve1 { color: #b86200 } .curve2 { color: #6b7280 }
)";

std::string score_table(const Tally& tally) {
  std::string html = "<table><tr><th>metric</th><th>%</th></tr>";
  for (size_t i = 0; i < kMetricTitles.size(); ++i) {
    if (const auto percent = tally.percent(static_cast<Metric>(i))) {
      html += fmt::format("<tr><td>{}</td><td>{:.2f}</td></tr>", kMetricTitles[i], *percent);
    }
  }
  return html + "</table>";
}

std::string breakdown_table(const Breakdown& breakdown, bool labelled) {
  const std::vector<Breakdown::Line> rows = breakdown.rows();
  if (rows.empty()) return {};
  std::string html =
      fmt::format("<table><tr><th>{}</th><th>words</th><th>UAS</th>{}</tr>",
                  kGroupingNames[index_of(breakdown.grouping())], labelled ? "<th>LAS</th>" : "");
  for (const Breakdown::Line& row : std::span(rows).first(std::min(rows.size(), kRowsShown))) {
    html += fmt::format("<tr><td>{}</td><td>{}</td><td>{:.1f}</td>", escape_html(row.name),
                        row.words, percent_of(row.heads, row.words));
    if (labelled) html += fmt::format("<td>{:.1f}</td>", percent_of(row.labelled_heads, row.words));
    html += "</tr>";
  }
  return html + "</table>";
}

std::string conll18_table(const Conll18Table& table) {
  std::string html =
      "<table><tr><th>CoNLL 2018</th><th>precision</th><th>recall</th><th>F1</th></tr>";
  for (size_t row = 0; row < Conll18Table::kRows; ++row) {
    if (const std::optional<Conll18Table::Scores> scores = table.scores(row)) {
      html +=
          fmt::format("<tr><td>{}</td><td>{:.2f}</td><td>{:.2f}</td><td>{:.2f}</td></tr>",
                      Conll18Table::kTitles[row], scores->precision, scores->recall, scores->f1);
    }
  }
  return html + "</table>";
}

/// The scores of a system against gold.
class ScoreTables {
 public:
  void add(const AlignedReader& reader) {
    tally_.add(reader.gold().tokens, reader.system().tokens, reader.convention());
    for (Breakdown& breakdown : breakdowns_) {
      breakdown.add(reader.gold().tokens, reader.system().tokens, reader.convention());
    }
  }

  std::string html(const AlignedReader& reader) const {
    const bool is_aligned = !reader.is_split_alike();
    std::string html = fmt::format(
        R"(<h2>Scores</h2><p class="note">{} words scored in {} sentences, by the {} convention: {}. )"
        R"(The labels and tags with the most errors come first.{}</p><div class="row">{})",
        tally_.scored_words(), tally_.sentences(), kConventionNames[index_of(reader.convention())],
        escape_html(describe(reader.convention())),
        is_aligned ? " The system split the text its own way, so the tables by group show recall."
                   : "",
        is_aligned ? conll18_table(reader.conll18()) : score_table(tally_));
    const bool labelled = tally_.percent(Metric::kLas).has_value();
    for (const Breakdown& breakdown : std::span(breakdowns_).subspan(labelled ? 0 : 1)) {
      if (tally_.percent(Metric::kUas)) html += breakdown_table(breakdown, labelled);
    }
    return html + "</div>\n";
  }

 private:
  Tally tally_;
  std::array<Breakdown, 3> breakdowns_{Breakdown(Grouping::kLabel), Breakdown(Grouping::kTag),
                                       Breakdown(Grouping::kArcLength)};
};

constexpr std::string_view kGoldLegend =
    R"( Above the words, the system's arcs, with each <b class="wrong-head">wrong head</b> and )"
    R"(<b class="wrong-label">wrong label</b>; below, the <b class="gold">gold arcs</b> that it missed.)";
constexpr std::string_view kSplitLegend =
    " The words are the gold ones. An upright red arrow marks one that the system lacks, or whose "
    "head is no word here; ‖ ends a sentence of the system's.";
constexpr std::string_view kConfidenceLegend =
    R"( The less sure an arc or a label, the deeper its <b class="shaded">shade</b>. Under each )"
    "word are the probabilities of its head and its label, in percent.";

/// What the comments that parsers write say of their model.
std::string_view model_named_in(const TextSentence& sentence) {
  for (const std::string_view name : {"model", "udpipe_model", "parser", "generator"}) {
    if (const std::string_view value = find_comment(sentence, name); !value.empty()) return value;
  }
  return {};
}

}  // namespace

void ConfidenceTable::add(const Exhibit& exhibit) {
  has_gold_ = !exhibit.gold.empty();
  for (size_t i = 0; i < exhibit.probabilities.size(); ++i) {
    const Probability thousandths = exhibit.probabilities[i].head;
    const bool is_guessed = thousandths != kNoProbability && thousandths != kCertain;
    if (!is_guessed || (has_gold_ && exhibit.gold[i].head == kNoHead)) continue;
    Band& band = bands_[std::min(thousandths * bands_.size() / kCertain, bands_.size() - 1)];
    ++words_;
    ++band.words;
    band.probabilities += thousandths;
    band.right += has_gold_ && exhibit.gold[i].head == exhibit.system[i].head ? 1 : 0;
  }
}

std::string ConfidenceTable::html() const {
  if (empty()) return {};
  std::string rows;
  uint64_t probabilities = 0;
  uint64_t error = 0;
  for (size_t i = 0; i < bands_.size(); ++i) {
    const Band& band = bands_[i];
    if (band.words == 0) continue;
    probabilities += band.probabilities;
    error += std::max(band.probabilities, band.right * kCertain) -
             std::min(band.probabilities, band.right * kCertain);
    rows += fmt::format(
        "<tr><td>{}-{}</td><td>{}</td><td>{:.1f}</td>{}</tr>", 10 * i, 10 * i + 10, band.words,
        percent_of(band.probabilities, band.words * kCertain),
        has_gold_ ? fmt::format("<td>{:.1f}</td>", percent_of(band.right, band.words)) : "");
  }
  return fmt::format(
      R"(<h2>Confidence</h2><p class="note">The system expects {:.1f}% of {} heads to be right.{}</p>)"
      "<table><tr><th>HeadProb, %</th><th>words</th><th>expected</th>{}</tr>{}</table>\n",
      percent_of(probabilities, words_ * kCertain), words_,
      has_gold_ ? fmt::format(" Its calibration error is {:.1f} points.",
                              percent_of(error, words_ * kCertain))
                : "",
      has_gold_ ? "<th>right</th>" : "", rows);
}

ParseReport::ParseReport(AlignedReader& reader, const ReportOptions& options)
    : model_(options.model), gallery_(options.order, options.trees) {
  ScoreTables scores;
  ConfidenceTable confidence;
  while (reader.next()) {
    scores.add(reader);
    const SystemView& system = reader.system();
    add({reader.gold(), system.sources, system.tokens, reader.gold().tokens, reader.convention(),
         system.own_split},
        confidence);
  }
  tables_ = scores.html(reader) + confidence.html();
  legend_ = fmt::format("{}{}{}", kGoldLegend, reader.is_split_alike() ? "" : kSplitLegend,
                        confidence.empty() ? "" : kConfidenceLegend);
  gallery_.require_order();
}

ParseReport::ParseReport(TextReader& reader, const ReportOptions& options)
    : model_(options.model), gallery_(options.order, options.trees) {
  ConfidenceTable confidence;
  for (TextSentence sentence; reader.next_with_words(sentence);) {
    const std::vector<const TextSentence*> sources(sentence.tokens.size(), &sentence);
    add({sentence, sources, sentence.tokens}, confidence);
  }
  tables_ = confidence.html();
  legend_ = confidence.empty() ? "" : kConfidenceLegend;
  gallery_.require_order();
}

void ParseReport::add(const Exhibit& exhibit, ConfidenceTable& confidence) {
  confidence.add(exhibit);
  gallery_.add(exhibit);
  if (model_.empty() && exhibit.source != nullptr) model_ = model_named_in(*exhibit.source);
}

std::string ParseReport::model_note() const {
  if (model_.empty()) return {};
  return fmt::format("<p>Parsed with <bdi>{}</bdi>.</p>\n", escape_html(printable(model_)));
}

void ParseReport::write_to(Output& output) const {
  output.write(tables_);
  gallery_.write_to(output, legend_);
}

void write_report(std::string_view learning_curves, const ParseReport* parses, Output& output) {
  output.write(kPageStart);
  output.write(kTreeStyle);
  output.write("</style></head><body><h1>arcmix report</h1>\n");
  if (parses != nullptr) output.write(parses->model_note());
  output.write(learning_curves);
  if (parses != nullptr) parses->write_to(output);
  output.write("</body></html>\n");
}

}  // namespace arcmix
