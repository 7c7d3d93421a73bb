#pragma once

#include "api/arguments.h"
#include "io/files/input_files.h"
#include "io/tables/reader.h"
#include "io/text/document_writer.h"
#include "report/report.h"

namespace arcmix {

// The jobs that need no running model. They say what they do on standard error.

void print_warning(const std::string& warning);
void report_passed_over(const std::vector<std::string>& files);

/// The files that `paths` stand for. It says what it passes over in a folder.
std::vector<std::string> list_inputs(const std::vector<std::string>& paths,
                                     Sought sought = Sought::kTreebanks);

/// The same for data to score, where a whole treebank's folder stands for its test part.
std::vector<std::string> list_test_inputs(const std::vector<std::string>& paths,
                                          const Warn& warn = print_warning);

/// The format to write to `path`: the one of `formats` that its extension names, or else `asked`,
/// which may be empty. Throws UsageError if the extension would mislead.
std::string format_of_output(const std::string& path, const std::string& asked, Names formats);

/// Throws for whatever `train` refuses in a treebank of whole trees, and prints its warnings.
void check_treebank(const TableSource& source, bool is_dev);

void write_to_standard_output(std::string_view text);

/// What the jobs that read tables have in common.
struct FileJob {
  std::vector<std::string> paths;
  GivenFormat format{};
  std::string output = "-";
  bool force = false;
};

/// Without `target`, to the text that the treebank came from.
void convert_files(const FileJob& job, std::optional<Format> target);

void convert_to_records(const FileJob& job, Target target);

void encode_files(const FileJob& job, bool partial, bool skip_invalid);

/// Writes each fault and then some figures. False if there is a fault.
bool check_files(const FileJob& job, Heads heads);

enum class ModelView : uint8_t { kText, kJson, kTemplates };
std::string describe_model(const std::string& path, ModelView view);

/// Its `paths` are a system's parses. They and `logs` may be empty, but not both.
struct ReportJob : FileJob {
  std::vector<std::string> logs{};
  std::vector<std::string> gold{};
  std::string model{};
  std::optional<Convention> convention{};
  bool partial = false;
  size_t trees = 100;
  SentenceOrder order = SentenceOrder::kInput;
};
void write_report(const ReportJob& job);

}  // namespace arcmix
