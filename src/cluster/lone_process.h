#pragma once

#include <algorithm>
#include <cstdlib>

#include "base/resources.h"
#include "cluster/communicator.h"

namespace arcmix {

/// A job of one rank, without MPI.
class LoneProcess final : public Communicator {
 public:
  LoneProcess() : Communicator({.cores = usable_cores()}) {}

  void finish() override {}
  [[noreturn]] void abort(int status) override { std::_Exit(status); }
  Traffic traffic() const override { return {.collectives = collectives_}; }
  void sum(std::span<uint64_t> /*numbers*/) override { ++collectives_; }
  void sum(std::span<int32_t> /*numbers*/) override { ++collectives_; }
  void max(std::span<uint64_t> /*numbers*/) override { ++collectives_; }

 private:
  void broadcast(void* /*data*/, size_t /*bytes*/, uint32_t /*source*/) override { ++collectives_; }
  void exchange_counts(std::span<const int> counts, std::span<int> received_counts) override {
    gather_counts(counts[0], received_counts);
  }
  void exchange_items(const void* items, std::span<const int> counts, void* received,
                      std::span<const int> /*received_counts*/, size_t item_bytes) override {
    gather_items(items, received, counts, item_bytes);
  }
  void gather_counts(int count, std::span<int> counts) override {
    ++collectives_;
    counts[0] = count;
  }
  void gather_items(const void* items, void* received, std::span<const int> counts,
                    size_t item_bytes) override {
    ++collectives_;
    std::copy_n(static_cast<const char*>(items), counts[0] * item_bytes,
                static_cast<char*>(received));
  }

  uint64_t collectives_ = 0;  // Counted all the same, for projections from one rank to many.
};

}  // namespace arcmix
