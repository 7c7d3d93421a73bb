#pragma once

#include <utility>

#include "api/treebank_text.h"

namespace arcmix {

/// While it lives, a model's long calls on this thread call `pulse` often, as a chance to throw.
class Interruption {
 public:
  explicit Interruption(Pulse pulse)
      : pulse_(std::move(pulse)), outer_(std::exchange(current, this)) {}
  ~Interruption() { current = outer_; }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  static void allow() {
    if (current != nullptr) current->pulse_();
  }

 private:
  static inline thread_local Interruption* current = nullptr;

  Pulse pulse_;
  Interruption* outer_;
};

}  // namespace arcmix
