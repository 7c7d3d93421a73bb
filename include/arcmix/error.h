#pragma once

#include <stdexcept>

#define ARCMIX_API __attribute__((visibility("default")))

namespace arcmix {

/// What arcmix throws for bad input, bad options and failed file operations. `what()` is a whole
/// message for the user, of the form `file:line: cause` where a line is at fault.
class ARCMIX_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace arcmix
