// Guards for Python's global interpreter lock that are safe in daemon threads.
#pragma once

#include <Python.h>
#include <unistd.h>

namespace arcmix {

/// Lets other Python threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil() { release(); }
  ~ReleasedGil() { take(); }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

 private:
  friend class RetakenGil;

  static void release() { state = PyEval_SaveThread(); }

  /// Once Python is exiting, it ends a thread that asks for the lock by unwinding its stack, which
  /// would abort the process from a destructor. Such a thread waits for the end instead.
  static void take() {
    try {
      PyEval_RestoreThread(state);
    } catch (...) {
      while (true) pause();
    }
  }

  static inline thread_local PyThreadState* state = nullptr;
};

/// For a call back into Python, on a thread that has a ReleasedGil.
class RetakenGil {
 public:
  RetakenGil() { ReleasedGil::take(); }
  ~RetakenGil() { ReleasedGil::release(); }
  RetakenGil(const RetakenGil&) = delete;
  RetakenGil& operator=(const RetakenGil&) = delete;
};

}  // namespace arcmix
