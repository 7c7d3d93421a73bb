// What the parts of the simulation share. docs/results/methods.md gives its model.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <string_view>
#include <utility>
#include <valarray>

// Declares a stand-in, which the linker puts in place of the program's function with this symbol,
// and `real_NAME` for that function. A method takes its object first.
#define ARCMIX_WRAP(Type, name, symbol) \
  Type name asm("__wrap_" #symbol);     \
  Type real_##name asm("__real_" #symbol)

namespace arcmix {

struct NetworkLink {
  std::string_view name;
  double latency;  // In seconds, one way.
  double gigabits;
};
constexpr std::array<NetworkLink, 4> kLinks{{{"one machine", 1e-6, 40},
                                             {"100 Gbit", 2e-6, 100},
                                             {"10 Gbit", 25e-6, 10},
                                             {"10 Gbit, 1 ms", 1e-3, 10}}};

/// A rank's time on each of the links, and then the seconds and the collectives that it went on.
using Reading = std::valarray<double>;
enum Account : uint8_t { kSerial = kLinks.size(), kInPools, kCollectives, kReadingSize };

struct Clocks {
  /// The processor time since the last call.
  double lap() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    const double seconds =
        static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    return seconds - std::exchange(last_lap, seconds);
  }
  void pass(double seconds) {
    for (size_t i = 0; i < kLinks.size(); ++i) now[i] += seconds;
  }
  void count_serial_work() {
    const double work = lap();
    pass(work);
    now[kSerial] += work;
  }

  Reading now = Reading(kReadingSize);
  double last_lap = 0;
};

inline Clocks& clocks() {
  static Clocks own;
  return own;
}

/// Says that `--also` is so many copies of one source. The simulation then does the work of one.
void simulate_copies(uint64_t count);

/// Thrown in a task that would only repeat the work of earlier ones.
struct RepeatedTask {};

}  // namespace arcmix
