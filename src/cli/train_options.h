// The options of `arcmix train`, which the library and the Python package take too.
#pragma once

#include "cli/command.h"
#include "learn/options.h"

namespace arcmix {

/// The command without its `run`, which would bring in MPI.
Command describe_train();

TrainOptions read_train_options(const Arguments& arguments);

}  // namespace arcmix
