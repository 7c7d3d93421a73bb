#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "arcmix/error.h"

namespace arcmix {

/// A mistake on the command line, as opposed to one in the data.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A system call that failed. Its message is `name: cannot action: reason`.
class SystemError : public Error {
 public:
  SystemError(std::string_view name, std::string_view action, int number)
      : Error(fmt::format("{}: cannot {}: {}", name, action,
                          std::generic_category().message(number))),
        code(number),
        file(name) {}
  int code;  // As in errno.
  std::string file;
};

template <class Thrown = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Thrown(fmt::format(message, std::forward<Args>(args)...));
}

/// Reports the system call that just failed.
[[noreturn]] inline void fail_system(std::string_view name, std::string_view action) {
  const int code = errno;
  throw SystemError(name, action, code);
}

}  // namespace arcmix
