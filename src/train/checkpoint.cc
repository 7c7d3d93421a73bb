#include "train/checkpoint.h"

#include "base/atomic_file.h"
#include "train/options.h"

namespace arcmix {
namespace {

/// Entries are stored in blocks of this many; a shorter block is the last.
constexpr size_t kBlockEntries = 16384;
constexpr uint64_t kMostCourses = 64;
constexpr uint64_t kMostSteps = (uint64_t{1} << 61) / kMaxWeight;

void write_state(ArchiveWriter& out, const TrainingState& state) {
  out.number(state.kept.size());
  for (const Kept& kept : state.kept) {
    kept.weights.write(out);
    out.number(kept.epoch);
    out.number(kept.merit);
    write_list(out, kept.scores);
  }
  for (const uint64_t number : {state.epoch, state.round, state.counts.words, state.counts.errors,
                                state.counts.refused_changes, state.counts.evicted}) {
    out.number(number);
  }
}

TrainingState read_state(ArchiveReader& in) {
  TrainingState state;
  state.kept.resize(in.number(kMostCourses));
  in.require(!state.kept.empty());
  for (Kept& kept : state.kept) {
    kept.weights = PackedWeights::read(in);
    kept.epoch = in.number();
    kept.merit = in.number();
    read_list(in, kept.scores);
  }
  for (uint64_t* number : {&state.epoch, &state.round, &state.counts.words, &state.counts.errors,
                           &state.counts.refused_changes, &state.counts.evicted}) {
    *number = in.number();
  }
  return state;
}

}  // namespace

void save_checkpoint(const std::string& path, const RunIdentity& run, const TrainingState& state,
                     SharedWeights& weights, Cluster& cluster) {
  if (!cluster.is_first()) return weights.for_each_entry([](const SharedWeights::Entry&) {});
  AtomicFile target(path);
  ArchiveWriter out(target.file(), FileKind::kCheckpoint);
  write_list(out, run.settings);
  out.number(run.max_weights);
  run.model.write(out);
  write_state(out, state);
  out.number(weights.steps());

  std::vector<SharedWeights::Entry> block;
  const auto write_block = [&] {
    out.block<SharedWeights::Entry>(block);
    block.clear();
  };
  weights.for_each_entry([&](const SharedWeights::Entry& entry) {
    block.push_back(entry);
    if (block.size() == kBlockEntries) write_block();
  });
  write_block();
  out.finish();
  target.commit();
}

CheckpointReader::CheckpointReader(File file)
    : file_(std::move(file)), in_(file_, FileKind::kCheckpoint) {
  read_list(in_, run_.settings);
  run_.max_weights = in_.number(kMostWeights);
  in_.require(run_.max_weights >= kFewestWeights);
  run_.model = Description::read(in_, file_.name());
}

TrainingState CheckpointReader::restore(SharedWeights& weights) {
  TrainingState state = read_state(in_);
  weights.add_steps(in_.number(kMostSteps));
  std::vector<SharedWeights::Entry> block;
  uint64_t count = 0;
  int64_t previous = -1;
  do {
    in_.block(block);
    count += block.size();
    in_.require(count <= run_.max_weights);
    for (const SharedWeights::Entry& entry : block) {
      in_.require(entry.key > previous);
      previous = entry.key;
      weights.restore(entry);
    }
  } while (block.size() == kBlockEntries);
  return state;
}

}  // namespace arcmix
