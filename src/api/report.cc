#include "report/report.h"
#include "api/tools.h"
#include "io/files/output.h"
#include "model/model_file.h"

namespace arcmix {
namespace {

/// Its name, and how it was trained.
std::string note_on_model(const std::string& path) {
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

ParseReport report_parses(const ReportJob& job) {
  const std::vector<std::string> system = list_test_inputs(job.paths);
  const ReportOptions options{job.trees, job.order,
                              job.model.empty() ? "" : note_on_model(job.model)};
  if (job.gold.empty()) {
    TextReader reader(system,
                      {.given = job.format, .heads = Heads::kPartial, .warn = print_warning});
    return {reader, options};
  }
  AlignedReader reader(list_test_inputs(job.gold), {system}, job.format, job.convention,
                       print_warning, job.partial);
  return {reader, options};
}

}  // namespace

void write_report(const ReportJob& job) {
  std::vector<std::string> sources = list_files(job.paths);
  std::ranges::move(list_files(job.gold), std::back_inserter(sources));
  std::ranges::move(list_files(job.logs), std::back_inserter(sources));
  Output page(job.output, OutputKind::kPage, sources, job.force, {job.model});
  const std::string curves = job.logs.empty() ? "" : draw_learning_curves(job.logs);
  std::optional<ParseReport> parses;
  if (!job.paths.empty()) parses = report_parses(job);

  write_report(curves, parses ? &*parses : nullptr, page);
  page.commit();
}

}  // namespace arcmix
