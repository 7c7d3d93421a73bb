// Usage: mpirun -n NODES simulate_training COPIES --threads CORES TRAIN-OPTION...
// Runs the real training on simulated clocks, and prints as JSON how long it would take on each of
// several networks, if every thread had a core. COPIES is how often --also repeats one source,
// or 1.
#include <nlohmann/json.hpp>

#include <cmath>

#include "api/training.h"
#include "base/strings.h"
#include "cluster/launch.h"
#include "simulation.h"

namespace arcmix {
namespace {

constexpr double kSecondsToSend = 1e-6;  // A message.

/// Passes each collective on to the real job, and moves the clocks on by what it would have taken.
class SimulatedJob final : public Communicator {
 public:
  explicit SimulatedJob(Communicator& real)
      : Communicator({real.rank(), std::vector<std::string>(real.size(), "simulated")}),
        real_(real) {}

  void finish() override { real_.finish(); }
  [[noreturn]] void abort(int status) override {
    real_.abort(status);
    std::_Exit(status);
  }
  Traffic traffic() const override { return traffic_; }

  void sum(std::span<uint64_t> numbers) override {
    through_tree(numbers.size_bytes(), 2, [&] { real_.sum(numbers); });
  }
  void max(std::span<uint64_t> numbers) override {
    through_tree(numbers.size_bytes(), 2, [&] { real_.max(numbers); });
  }
  void broadcast(void* data, size_t bytes, uint32_t source) override {
    through_tree(bytes, 1, [&] { real_.broadcast(data, bytes, source); });
  }
  void exchange(std::initializer_list<Cargo> cargoes, std::span<uint64_t> sums,
                const std::function<void()>& meanwhile) override {
    const std::valarray<double> start = last_arrival();
    if (meanwhile) meanwhile();
    clocks().count_serial_work();
    uint64_t sent = 0;
    for (const Cargo& cargo : cargoes) {
      for (uint32_t peer = 0; peer < size(); ++peer)
        sent += peer == rank() ? 0 : cargo.part_for(peer).size();
    }
    const uint64_t before = real_.traffic().bytes_received;
    real_.exchange(cargoes, sums, {});
    const uint64_t received = real_.traffic().bytes_received - before;
    traffic_.bytes_received += received;
    const double messages = static_cast<double>((size() - 1) * (1 + cargoes.size()));
    travel(start + messages * kSecondsToSend, size() > 1 ? 1 : 0, std::max(sent, received));
  }

 private:
  template <class Collective>
  void through_tree(uint64_t bytes, int ways, Collective collective) {
    const std::valarray<double> start = last_arrival();
    collective();
    const auto hops = static_cast<int>(std::bit_width(size() - 1) * ways);
    travel(start, hops, bytes * hops);
  }

  /// When the last rank reaches this collective.
  std::valarray<double> last_arrival() {
    clocks().count_serial_work();
    std::array<uint64_t, kLinks.size()> nanoseconds{};
    for (size_t i = 0; i < kLinks.size(); ++i) nanoseconds[i] = std::llround(1e9 * clocks().now[i]);
    real_.max(nanoseconds);
    std::valarray<double> seconds(kLinks.size());
    for (size_t i = 0; i < kLinks.size(); ++i)
      seconds[i] = 1e-9 * static_cast<double>(nanoseconds[i]);
    clocks().lap();
    return seconds;
  }

  void travel(const std::valarray<double>& start, int hops, uint64_t bytes) {
    for (size_t i = 0; i < kLinks.size(); ++i) {
      const double end = start[i] + hops * kLinks[i].latency +
                         8e-9 * static_cast<double>(bytes) / kLinks[i].gigabits;
      clocks().now[i] = std::max(clocks().now[i], end);
    }
    ++traffic_.collectives;
    ++clocks().now[kCollectives];
    clocks().lap();
  }

  Communicator& real_;
  Traffic traffic_;
};

void simulate(const CommandLine& line, SimulatedJob& job) {
  const auto copies = line.empty() ? std::nullopt : parse_index(line.front());
  if (!copies || *copies == 0) fail("give the number of copies first");
  simulate_copies(*copies);
  TrainOptions options;
  train_option_table(options).read({line.begin() + 1, line.end()});
  settle_train_options(options);
  clocks().lap();
  train_in_job(options, job, silent_reporter(), false);
  job.any(false);
  nlohmann::ordered_json result{{"collectives", std::llround(clocks().now[kCollectives])},
                                {"serial_seconds", clocks().now[kSerial]},
                                {"seconds_in_pools", clocks().now[kInPools]}};
  for (size_t i = 0; i < kLinks.size(); ++i)
    result["seconds"][std::string(kLinks[i].name)] = clocks().now[i];
  if (job.is_first()) fmt::print("{}\n", result.dump());
}

}  // namespace

}  // namespace arcmix

int main(int argc, char** argv) {
  const std::unique_ptr<arcmix::Communicator> real = arcmix::join_job();
  arcmix::SimulatedJob job(*real);
  try {
    arcmix::simulate({argv + 1, argv + argc}, job);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    job.abort(1);
  }
  job.finish();
}
