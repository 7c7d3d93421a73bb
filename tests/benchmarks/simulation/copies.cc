// A source of `--also` that is many copies of one. All of it is read and planned for. Of the rounds
// and the predictions only one copy's share is carried out, and the rest is charged at their mean.
#include "format/encoded_corpus.h"
#include "mixing/draws.h"
#include "mixing/rounds.h"
#include "simulation.h"

namespace arcmix {
namespace {

struct Copies {
  uint64_t first_copy() const { return sources.also / count; }

  uint64_t count = 1;
  DrawOrder::Sources sources{};  // Unknown while the corpus is read and counted.
  // What the rounds of this epoch that were carried out have taken.
  Reading spent = Reading(kReadingSize);
  double rounds = 0;
};

Copies& copies() {
  static Copies own;
  return own;
}

/// Carries out some rounds in a row, as each shard prepares for several at a time.
template <class Round>
Rounds::Outcome run_or_charge(uint64_t number, RoundCosts& costs, Round round) {
  constexpr uint64_t kInARow = 8;
  Copies& own = copies();
  if (number == 0) own.spent = own.rounds = 0;
  clocks().count_serial_work();
  if (number / kInARow % own.count != 0) {
    clocks().now += own.spent / own.rounds;
    ++costs.rounds;
    return {};
  }
  const Reading before = clocks().now;
  const Rounds::Outcome outcome = round();
  clocks().count_serial_work();
  own.spent += clocks().now - before;
  ++own.rounds;
  return outcome;
}

}  // namespace

void simulate_copies(uint64_t count) { copies().count = count; }

using AskRequests = const std::function<Rounds::Requests()>&;
using SparseRound = Rounds::Outcome(Rounds&, uint64_t, uint32_t, const Rounds::Learn&, AskRequests,
                                    SharedWeights&, RoundCosts&);
ARCMIX_WRAP(
    SparseRound, run_sparse_round,
    _ZN6arcmix6Rounds3runEmjRKSt8functionIFNS_6UpdateEmRKNS_9ShardViewERNS_6WorkerEEERKS1_IFNS0_8RequestsEvEERNS_13SharedWeightsERNS_10RoundCostsE);

Rounds::Outcome run_sparse_round(Rounds& rounds, uint64_t number, uint32_t averaging_weight,
                                 const Rounds::Learn& learn, AskRequests requests,
                                 SharedWeights& weights, RoundCosts& costs) {
  return run_or_charge(number, costs, [&] {
    return real_run_sparse_round(rounds, number, averaging_weight, learn, requests, weights, costs);
  });
}

using NetworkRound = Rounds::Outcome(Rounds&, uint64_t, const DescentStep&,
                                     const Rounds::AddGradient&, AskRequests, DenseWeights&,
                                     RoundCosts&);
ARCMIX_WRAP(
    NetworkRound, run_network_round,
    _ZN6arcmix6Rounds3runEmRKNS_11DescentStepERKSt8functionIFNS_11EpochCountsESt4spanIKmLm18446744073709551615EERNS_6WorkerEEERKS4_IFNS0_8RequestsEvEERNS_12DenseWeightsERNS_10RoundCostsE);

Rounds::Outcome run_network_round(Rounds& rounds, uint64_t number, const DescentStep& step,
                                  const Rounds::AddGradient& add_gradient, AskRequests requests,
                                  DenseWeights& weights, RoundCosts& costs) {
  return run_or_charge(number, costs, [&] {
    return real_run_network_round(rounds, number, step, add_gradient, requests, weights, costs);
  });
}

using MakeOrder = void(DrawOrder*, const Draws&, uint32_t, DrawOrder::Sources, uint32_t);
ARCMIX_WRAP(MakeOrder, make_order, _ZN6arcmix9DrawOrderC1ERKNS_5DrawsEjNS0_7SourcesEj);

/// The run draws from the first copy alone, again and again.
void make_order(DrawOrder* order, const Draws& draws, uint32_t epochs, DrawOrder::Sources sources,
                uint32_t shards) {
  copies().sources = sources;
  real_make_order(order, draws, epochs, {sources.train, copies().first_copy()}, shards);
}

using ReadSentence = EncodedSentence(const EncodedCorpus&, uint64_t, Arena&);
ARCMIX_WRAP(ReadSentence, read_sentence, _ZNK6arcmix13EncodedCorpus4readEmRNS_5ArenaE);

/// So only predictions ask for a later copy.
EncodedSentence read_sentence(const EncodedCorpus& corpus, uint64_t position, Arena& arena) {
  const Copies& own = copies();
  if (corpus.summary().sentences == own.sources.also && position >= own.first_copy())
    throw RepeatedTask();
  return real_read_sentence(corpus, position, arena);
}

}  // namespace arcmix
