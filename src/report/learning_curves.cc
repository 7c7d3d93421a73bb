#include "report/learning_curves.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <map>

#include "base/error.h"
#include "corpus/columns.h"
#include "corpus/line_reader.h"
#include "report/html.h"

namespace arcmix {
namespace {

/// A log field, and the chart that it is drawn in.
struct Curve {
  size_t chart;
  const char* field;
  std::string_view title;
  double scale = 1;
};

constexpr std::array<std::string_view, 3> kChartTitles{"Accuracy, %", "Seconds", "Memory, MiB"};
constexpr std::array<Curve, 9> kCurves{{{0, "dev_uas", "dev UAS"},
                                        {0, "dev_las", "dev LAS"},
                                        {0, "dev_tag_accuracy", "dev tags"},
                                        {0, "dev_label_accuracy", "dev labels"},
                                        {0, "dev_heads_kept", "dev heads kept"},
                                        {0, "training_accuracy", "training"},
                                        {1, "seconds", "epoch"},
                                        {1, "mix_seconds", "mixing"},
                                        {2, "rss_bytes", "largest rank", 1.0 / (1 << 20)}}};

/// By epoch, so that the epoch which a resumed run repeated counts once.
using Points = std::map<int64_t, double>;

struct StageLog {
  std::string name;
  std::array<Points, kCurves.size()> curves;
  int64_t last_epoch = 0;
};

using RunLog = std::vector<StageLog>;

/// A run goes through each stage once, with the parser last, and its epochs never go back.
bool starts_another_run(const RunLog& run, const std::string& stage, int64_t epoch) {
  if (run.back().name == stage) return epoch < run.back().last_epoch;
  return run.back().name == "parser" || std::ranges::count(run, stage, &StageLog::name) > 0;
}

/// Logs that were joined hold several runs.
std::vector<RunLog> read_log(const std::string& path) {
  std::vector<RunLog> runs;
  LineReader lines(File::open(path));
  while (const auto line = lines.next()) {
    if (trim(*line).empty()) continue;
    const auto entry = nlohmann::json::parse(*line, nullptr, false);
    if (!entry.is_object() || !entry.value("stage", nlohmann::json()).is_string() ||
        !entry.value("epoch", nlohmann::json()).is_number_unsigned()) {
      fail("{}:{}: not a line of a training log: a JSON object with a stage and an epoch",
           lines.name(), lines.line_number());
    }
    if (entry.contains("fold")) continue;
    const auto name = entry["stage"].get<std::string>();
    const int64_t epoch = std::min<uint64_t>(entry["epoch"].get<uint64_t>(), INT32_MAX);
    if (runs.empty() || starts_another_run(runs.back(), name, epoch)) runs.emplace_back();
    if (runs.back().empty() || runs.back().back().name != name) runs.back().push_back({name, {}});
    StageLog& stage = runs.back().back();
    stage.last_epoch = epoch;
    for (size_t i = 0; i < kCurves.size(); ++i) {
      const auto value = entry.find(kCurves[i].field);
      if (value == entry.end() || !value->is_number()) continue;
      stage.curves[i][epoch] = std::clamp(value->get<double>() * kCurves[i].scale, 0.0, 1e12);
    }
  }
  if (runs.empty()) fail("{}: the log has no epochs", lines.name());
  return runs;
}

/// From values to places in a chart, on an axis with round ticks.
class Frame {
 public:
  static constexpr int kLeft = 46, kRight = 310, kTop = 10, kBottom = 130;

  Frame(double least, double most, int64_t last_epoch) : last_epoch_(last_epoch) {
    const double rough = std::max(most - least, 1e-3) / 4;
    step_ = std::pow(10, std::floor(std::log10(rough)));
    step_ *= rough > 5 * step_ ? 10 : rough > 2 * step_ ? 5 : 2;
    least_ = std::floor(least / step_) * step_;
    ticks_ = std::max(1, static_cast<int>(std::ceil((most - least_) / step_)));
  }

  double x(int64_t epoch) const {
    const auto span = static_cast<double>(std::max<int64_t>(last_epoch_ - 1, 1));
    return kLeft + 8 + (kRight - kLeft - 16) * static_cast<double>(epoch - 1) / span;
  }
  double y(double value) const {
    return kBottom - (kBottom - kTop) * (value - least_) / (step_ * ticks_);
  }

  std::string axes() const {
    std::string svg;
    for (int tick = 0; tick <= ticks_; ++tick) {
      const double value = least_ + tick * step_;
      svg += fmt::format(
          R"(<path class="grid" d="M{} {:.1f}H{}"/><text class="y" x="{}" y="{:.1f}">{:g}</text>)",
          kLeft, y(value), kRight, kLeft - 5, y(value) + 4, value);
    }
    for (int64_t epoch = 1; epoch <= last_epoch_; epoch += (last_epoch_ + 11) / 12) {
      svg += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", x(epoch), kBottom + 15, epoch);
    }
    return svg;
  }

 private:
  int64_t last_epoch_;
  double step_;
  double least_;
  int ticks_;
};

std::string draw_chart(const StageLog& stage, size_t chart) {
  std::vector<size_t> shown;
  double least = chart == 0 ? 100 : 0;
  double most = 0;
  int64_t last_epoch = 1;
  for (size_t i = 0; i < kCurves.size(); ++i) {
    if (kCurves[i].chart != chart || stage.curves[i].empty()) continue;
    shown.push_back(i);
    for (const auto& [epoch, value] : stage.curves[i]) {
      least = std::min(least, value);
      most = std::max(most, value);
      last_epoch = std::max(last_epoch, epoch);
    }
  }
  if (shown.empty()) return {};

  const Frame frame(least, most, last_epoch);
  std::string svg = frame.axes();
  std::string legend;
  for (size_t n = 0; n < shown.size(); ++n) {
    std::string line;
    svg += fmt::format(R"(<g class="curve{}">)", n);
    for (const auto& [epoch, value] : stage.curves[shown[n]]) {
      line += fmt::format("{:.1f},{:.1f} ", frame.x(epoch), frame.y(value));
      svg += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"><title>epoch {}: {:.2f}</title></circle>)",
          frame.x(epoch), frame.y(value), epoch, value);
    }
    svg += fmt::format(R"(<polyline points="{}"/></g>)", line);
    legend += fmt::format(R"( <span class="curve{}">{}</span>)", n, kCurves[shown[n]].title);
  }
  return fmt::format(
      R"(<figure><figcaption>{}{}</figcaption><svg class="chart" width="320" height="152">{}</svg></figure>)",
      kChartTitles[chart], legend, svg);
}

}  // namespace

std::string draw_learning_curves(const std::string& log_path) {
  std::vector<RunLog> runs = read_log(log_path);
  std::string html;
  for (size_t run = 0; run < runs.size(); ++run) {
    html += runs.size() == 1 ? "<h2>Training</h2>"
                             : fmt::format("<h2>Training, run {} of {}</h2>", run + 1, runs.size());
    std::ranges::reverse(runs[run]);  // The last stage is the one that people look for.
    for (const StageLog& stage : runs[run]) {
      html += fmt::format(R"(<h3>{}, by epoch</h3><div class="row">)", escape_html(stage.name));
      for (size_t chart = 0; chart < kChartTitles.size(); ++chart) html += draw_chart(stage, chart);
      html += "</div>\n";
    }
  }
  return html;
}

}  // namespace arcmix
