#include "cli/job.h"

#include "cluster/launch.h"

namespace arcmix {

ExitStatus run_as_job(const std::function<ExitStatus(Communicator&)>& work) {
  const std::unique_ptr<Communicator> ranks = join_job();
  ExitStatus status = kFailure;
  try {
    status = work(*ranks);
  } catch (const SharedFailure& failure) {
    if (*failure.what() != '\0') {
      tell(fmt::format("{}{}", failure.is_usage ? "arcmix: " : "", failure.what()));
    }
    status = failure.is_usage ? kUsageFailure : kFailure;
  } catch (...) {
    ranks->abort(report_failure());  // The other ranks may be waiting in a collective.
  }
  ranks->finish();
  return status;
}

}  // namespace arcmix
