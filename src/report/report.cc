#include "report/report.h"

#include <fmt/format.h>

#include "base/unicode.h"
#include "eval/breakdown.h"
#include "report/html.h"
#include "report/tree_picture.h"

namespace arcmix {
namespace {

constexpr size_t kLongestDrawn = 1000;
constexpr size_t kRowsShown = 10;

constexpr std::string_view kPageStart = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>arcmix report</title><style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1f2430; background: #fff; max-width: 1100px; margin: 1.5em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.2em; border-bottom: 1px solid #d8dce3 } h3 { font-size: 1em; margin: .8em 0 .2em }
.row { display: flex; flex-wrap: wrap; gap: .5em 2em; align-items: flex-start }
figure { margin: 0 } figcaption, .note { color: #5a6272; font-size: 12px } figcaption span { margin-left: .6em; font-weight: 600 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 13px }
th, td { padding: 1px 7px; text-align: right } th { border-bottom: 1px solid #d8dce3 }
th:first-child, td:first-child { text-align: left; padding-left: 0; unicode-bidi: isolate }
.sentence { overflow-x: auto; border-bottom: 1px solid #eceef2; margin-bottom: .6em }
svg text { fill: currentColor; text-anchor: middle; font-size: 11px; unicode-bidi: plaintext; white-space: pre }
.chart { color: #5a6272 } .chart .y { text-anchor: end } .grid { stroke: #e4e7ec }
polyline { fill: none; stroke: currentColor; stroke-width: 1.6 } circle { fill: currentColor }
.curve0 { color: #1f62c4 } .curve1 { color: #b86200 } .curve2 { color: #6b7280 }
.tree path { fill: none; stroke: currentColor } .tree .tip { fill: currentColor }
.tree g text { stroke: #fff; stroke-width: 4px; paint-order: stroke } .tree .word { font-size: 15px }
.right, .tag { color: #5a6272 } .unscored { color: #b6bcc8 } .wrong-label { color: #b86200 }
.wrong-head { color: #d1242f; stroke-width: 1.8 } .gold { color: #1f62c4; stroke-dasharray: 4 2 }
</style></head><body><h1>arcmix report</h1>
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
  const std::vector<Breakdown::Row> rows = breakdown.rows();
  if (rows.empty()) return {};
  std::string html =
      fmt::format("<table><tr><th>{}</th><th>words</th><th>UAS</th>{}</tr>",
                  kGroupingNames[index_of(breakdown.grouping())], labelled ? "<th>LAS</th>" : "");
  for (const Breakdown::Row& row : std::span(rows).first(std::min(rows.size(), kRowsShown))) {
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

std::string sentence_picture(const AlignedReader& reader, uint64_t number) {
  const TextSentence& gold = reader.gold();
  const SystemView& system = reader.system();
  return fmt::format(
      "<div class=\"note\">{} &middot; <bdi>{}</bdi>{}</div><div class=\"sentence\">{}</div>\n",
      number, escape_html(printable(gold.place().substr(gold.file.rfind('/') + 1))),
      system.own_split.empty()
          ? ""
          : fmt::format(R"( &middot; the system's split: <bdi class="wrong-head">{}</bdi>)",
                        escape_html(system.own_split)),
      gold.tokens.size() > kLongestDrawn
          ? fmt::format("{} words: too long to draw.", gold.tokens.size())
          : draw_trees(gold.tokens, system.tokens, reader.convention()));
}

}  // namespace

ParseReport::ParseReport(AlignedReader& reader, size_t trees) {
  if (trees > 0) pictures_ = File::scratch();
  Tally tally;
  std::array breakdowns{Breakdown(Grouping::kLabel), Breakdown(Grouping::kTag),
                        Breakdown(Grouping::kArcLength)};
  Convention used = Convention::kUd;
  while (reader.next()) {
    used = reader.convention();
    tally.add(reader.gold().tokens, reader.system().tokens, used);
    for (Breakdown& breakdown : breakdowns) {
      breakdown.add(reader.gold().tokens, reader.system().tokens, used);
    }
    if (tally.sentences() <= trees) pictures_.write(sentence_picture(reader, tally.sentences()));
  }

  scores_ = fmt::format(
      R"(<h2>Scores</h2><p class="note">{} words scored in {} sentences, by the {} convention: {}. )"
      R"(The labels and tags with the most errors come first.{}</p><div class="row">{})",
      tally.scored_words(), tally.sentences(), kConventionNames[index_of(used)],
      escape_html(describe(used)),
      reader.is_split_alike()
          ? ""
          : " The system split the text its own way, so the tables by group show recall.",
      reader.is_split_alike() ? score_table(tally) : conll18_table(reader.conll18()));
  const bool labelled = tally.percent(Metric::kLas).has_value();
  for (const Breakdown& breakdown : std::span(breakdowns).subspan(labelled ? 0 : 1)) {
    if (tally.percent(Metric::kUas)) scores_ += breakdown_table(breakdown, labelled);
  }
  scores_ += "</div>\n";
  if (trees == 0) return;
  scores_ += fmt::format(
      R"(<h2>Trees</h2><p class="note">The first {} of {} sentences. Above the words, the )"
      R"(system's arcs, with each <b class="wrong-head">wrong head</b> and )"
      R"(<b class="wrong-label">wrong label</b>; below, the <b class="gold">gold arcs</b> )"
      "that it missed.{}</p>\n",
      std::min<uint64_t>(trees, tally.sentences()), tally.sentences(),
      reader.is_split_alike()
          ? ""
          : " The words are the gold ones. An upright red arrow marks one that the system lacks, "
            "or whose head is no word here; ‖ ends a sentence of the system's.");
}

void ParseReport::write_to(TextOutput& output) const {
  output.write(scores_);
  if (!pictures_.is_open()) return;
  pictures_.rewind();
  std::vector<char> piece(TextOutput::kLargePiece);
  while (const size_t got = pictures_.read_some(piece.data(), piece.size())) {
    output.write({piece.data(), got});
  }
}

void write_report(std::string_view learning_curves, const ParseReport* parses, TextOutput& output) {
  output.write(kPageStart);
  output.write(learning_curves);
  if (parses != nullptr) parses->write_to(output);
  output.write("</body></html>\n");
}

}  // namespace arcmix
