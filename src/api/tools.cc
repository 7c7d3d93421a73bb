#include "api/tools.h"

#include "io/files/text_output.h"
#include "io/files/treebank_parts.h"
#include "io/tables/output_kind.h"

namespace arcmix {

void print_warning(const std::string& warning) { tell("warning: " + warning); }

void report_passed_over(const std::vector<std::string>& files) {
  if (!files.empty()) tell(describe_passed_over(files));
}

std::vector<std::string> list_inputs(const std::vector<std::string>& paths, Sought sought) {
  InputFiles found = find_input_files(paths, nullptr, sought);
  report_passed_over(found.passed_over);
  return std::move(found.files);
}

std::vector<std::string> list_test_inputs(const std::vector<std::string>& paths, const Warn& warn) {
  const ChosenPart chosen = choose_part(paths, TreebankPart::kTest);
  if (!chosen.passed_over.empty()) warn(describe_passed_over(chosen.passed_over));
  return list_files(chosen.paths, warn);
}

void check_output_argument(const Arguments& arguments, const CommandLine& line) {
  const auto option = std::ranges::find(line, "--output");
  if (line.end() - option < 3 || arguments.has("force")) return;
  refuse_first_of_pattern(option[1], {option + 2, line.end()});
}

void write_to_standard_output(std::string_view text) { write_text("-", text); }

}  // namespace arcmix
