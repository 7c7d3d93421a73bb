#include "cluster/copies.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <array>

#include "base/error.h"
#include "base/resources.h"
#include "base/strings.h"

namespace arcmix {

bool Copies::owns(std::string_view path) const {
  constexpr std::string_view kDigits = "0123456789";
  path = path.substr(0, path.find_last_of(kDigits) + 1);
  const auto number = parse_index(path.substr(path.find_last_not_of(kDigits) + 1));
  return number && (std::cmp_equal(*number, own) || std::cmp_equal(*number, getpid()));
}

Copies launched_copies() {
  if (environment_number("ARCMIX_ALONE") == 1) return {1, 0, "ARCMIX_ALONE"};
  // Slurm's come last, as mpirun inside a Slurm job inherits them.
  constexpr std::array<std::array<const char*, 2>, 3> kCountAndNumber{
      {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
       {"PMI_SIZE", "PMI_RANK"},
       {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}};
  for (const auto& [count, number] : kCountAndNumber) {
    if (environment_number(count) == 0) continue;
    // `srun --pty` gives one shell, however many tasks the step has.
    if (*count == 'S' && environment_number("SLURM_PTY_PORT") > 0) return {1, 0, count};
    return {environment_number(count), environment_number(number), count};
  }
  return {};
}

std::string_view launched_program() { return environment_text("OMPI_COMMAND"); }

bool all_copies_have(const std::vector<std::string>& arguments) {
  const std::string_view words = environment_text("OMPI_ARGV");
  const std::string_view after_command =
      trim(words.substr(std::min(words.find(' '), words.size())));
  return launched_program() == "arcmix" && environment_number("OMPI_NUM_APP_CTX") == 1 &&
         after_command == fmt::to_string(fmt::join(arguments, " "));
}

void refuse_copies(const Copies& copies, std::string_view harm) {
  fail("the launcher started {} copies ({}), {}. If each has work of its own, set ARCMIX_ALONE=1",
       copies.count, copies.variable, harm);
}

}  // namespace arcmix
