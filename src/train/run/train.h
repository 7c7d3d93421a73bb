// A whole run of training, from its options to its model.
#pragma once

#include <atomic>

#include "cluster/communicator.h"
#include "learn/observer.h"
#include "learn/options.h"

namespace arcmix {

/// Asks a run to stop. It is a plain flag so that a signal handler may set it.
using StopToken = std::atomic<bool>;

enum class TrainOutcome : uint8_t { kFinished, kStopped };

/// A collective. Trains and writes the model; a dry run ends once its memory is planned. Only the
/// first rank's observer is told anything.
///
/// When `stop` is set on any rank, all finish their round, save the checkpoint if the options name
/// one, and return. Before the first round there is nothing to save, and they return at once.
/// What is wrong with the input or the options comes as a SharedFailure on all
/// ranks. Any other exception is this rank's alone, and the caller must abort the job.
TrainOutcome train(TrainOptions options, Communicator& ranks, TrainingObserver& observer,
                   const StopToken& stop);

}  // namespace arcmix
