#pragma once

#include <variant>
#include "api/arguments.h"
#include "learn/options.h"

namespace arcmix {

// The options of training by name. Each is defined once, for every front.

const Syntax& train_syntax();

/// A number may also be given as it is typed.
using OptionValue = std::variant<bool, uint64_t, std::string, std::vector<std::string>>;

/// `name` is the command's, without its dashes. Throws UsageError for a wrong name or value.
void set_train_option(TrainOptions& options, std::string_view name, const OptionValue& value);

/// Sets each option that was typed.
void set_train_options(TrainOptions& options, const Arguments& arguments);

/// Checks the options together, and adds those that others imply. Throws UsageError.
void settle_train_options(TrainOptions& options);

}  // namespace arcmix
