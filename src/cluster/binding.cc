#include "cluster/binding.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "base/resources.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cluster/copies.h"

namespace arcmix {
namespace {

bool binding_was_chosen() {
  constexpr std::array kChoices{
      "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_set",
      "OMPI_MCA_hwloc_base_cpu_list",       "OMPI_MCA_hwloc_base_bind_to_core",
      "OMPI_MCA_hwloc_base_bind_to_socket", "OMPI_MCA_rmaps_base_cpus_per_rank",
      "OMPI_MCA_rmaps_rank_file_path",      "OMPI_MCA_orte_rankfile"};
  const std::string mapping = ascii_lower(environment_text("OMPI_MCA_rmaps_base_mapping_policy"));
  return std::ranges::any_of(kChoices,
                             [](const char* name) { return !environment_text(name).empty(); }) ||
         mapping.find("pe=") != std::string::npos ||
         has_word("taskset numactl hwloc-bind", launched_program());
}

/// Whether mpirun started the process, or one of its ancestors.
bool is_below_launcher(pid_t process) {
  std::ifstream variables(fmt::format("/proc/{}/environ", process));
  for (std::string entry; std::getline(variables, entry, '\0');) {
    if (entry.starts_with("OMPI_COMM_WORLD_RANK=")) return true;
  }
  return false;
}

pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::string word;
  while (status >> word && word != "PPid:") continue;
  pid_t parent = 0;
  status >> parent;
  return parent;
}

/// Nothing unless `own` is what mpirun gave by default. More ranks on a node take its sockets in
/// turn, which uses all of it and keeps each rank near its memory.
std::optional<cpu_set_t> cores_of_launcher(const cpu_set_t& own) {
  if (environment_number("OMPI_MCA_orte_bound_at_launch") == 0 ||
      environment_number("OMPI_COMM_WORLD_LOCAL_SIZE") > 2 || binding_was_chosen()) {
    return std::nullopt;
  }
  for (pid_t process = getppid(); process > 0; process = parent_of(process)) {
    cpu_set_t cores{};
    if (sched_getaffinity(process, sizeof cores, &cores) != 0) break;
    if (!is_below_launcher(process)) return cores;
    if (!CPU_EQUAL(&cores, &own)) break;  // A script has chosen the cores.
  }
  return std::nullopt;
}

}  // namespace

UnboundThread::UnboundThread() {
  cpu_set_t own{};
  if (sched_getaffinity(0, sizeof own, &own) != 0) return;
  const std::optional<cpu_set_t> wider = cores_of_launcher(own);
  // The kernel leaves out any core that the job's cpuset lacks.
  if (wider && sched_setaffinity(0, sizeof *wider, &*wider) == 0) earlier_ = own;
}

UnboundThread::~UnboundThread() {
  if (earlier_) sched_setaffinity(0, sizeof *earlier_, &*earlier_);
}

}  // namespace arcmix
