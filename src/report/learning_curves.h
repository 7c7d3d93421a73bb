#pragma once

#include <string>

namespace arcmix {

/// HTML with a row of charts for each stage of each run in a log: accuracy, time and memory by
/// epoch.
std::string draw_learning_curves(const std::string& log_path);

}  // namespace arcmix
