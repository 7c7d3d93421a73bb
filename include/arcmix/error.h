#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#define ARCMIX_API __attribute__((visibility("default")))

namespace arcmix {

/// A piece of a message. Options stand apart, so that a program can name them in its own terms.
struct MessagePart {
  std::string text;
  /// The text is what one would type, such as `--format text` or `arcmix train --raw-text`.
  bool is_command_line = false;
};

/// What arcmix throws for bad input, bad options and failed file operations. `what()` is a whole
/// message for the user, of the form `file:line: cause` where a line is at fault.
class ARCMIX_API Error : public std::runtime_error {
 public:
  /// What stands between ⟦ and ⟧ in `message` is a part of a command line.
  explicit Error(const std::string& message);

  /// Their texts together are `what()`.
  std::vector<MessagePart> parts() const;
  /// The message as it was given, to build another on.
  const char* marked() const { return marked_.what(); }

 private:
  std::runtime_error marked_;  // Unlike a string, it is copied without throwing.
};

}  // namespace arcmix
