#pragma once

#include <string>
#include <vector>

namespace arcmix {

/// HTML with charts for each stage in the logs: accuracy, time and memory by epoch, with the runs
/// side by side.
std::string draw_learning_curves(const std::vector<std::string>& log_paths);

}  // namespace arcmix
