#include "cluster/launch.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cluster/lone_process.h"
#include "cluster/mpi_job.h"

namespace arcmix {
namespace {

constexpr bool kHasMpi = ARCMIX_MPI;

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

}  // namespace

std::unique_ptr<Communicator> join_job() {
  if constexpr (kHasMpi) {
    // What mpirun, srun and their kin set for each rank.
    constexpr std::array kSigns{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"};
    if (std::ranges::any_of(kSigns, is_set)) return start_mpi();
  }
  return std::make_unique<LoneProcess>();
}

std::optional<std::string> check_launch(const Communicator& ranks) {
  if (ranks.size() > 1) return std::nullopt;
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (!is_set(variable)) continue;
    const uint64_t copies = environment_number(variable);
    if (copies <= 1) return std::nullopt;
    fail("the launcher started {} copies ({}), but each would work alone, as {}", copies, variable,
         kHasMpi ? "it does not match the MPI library that arcmix was built with; use that "
                   "library's own mpirun"
                 : "this arcmix was built without MPI; start just one");
  }
  const uint64_t tasks = environment_number("SLURM_STEP_NUM_TASKS");
  if (tasks <= 1) return std::nullopt;
  return fmt::format(
      "srun started {} tasks, but they are not one MPI job, so each works alone; to share the "
      "work, use mpirun or srun --mpi=pmix",
      tasks);
}

}  // namespace arcmix
