#pragma once

#include <string>

namespace arcmix {

/// HTML with a row of charts for each stage in a training log: accuracy, time and memory by epoch.
std::string draw_learning_curves(const std::string& log_path);

}  // namespace arcmix
