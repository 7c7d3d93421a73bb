// Passes over a corpus, on threads and ranks: walking it, keeping what is found out about each
// sentence, and counting its words in bounded memory, to the same result on any number of ranks.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "base/file.h"
#include "base/memory.h"
#include "base/reporter.h"
#include "base/thread_pool.h"
#include "learn/recipe.h"
#include "stages/lexicon.h"

namespace arcmix {

/// Enough to read a usual sentence.
constexpr size_t kWalkArenaBytes = size_t{1} << 16;

/// A pool's threads, each with a Vocabulary for its Docs.
class DocPool {
 public:
  /// All three must outlive it.
  DocPool(ThreadPool& pool, const Inventory& inventory, const Lexicographer& model)
      : pool_(pool), own_(pool.make_for_each_thread([&] {
          return Own{{inventory, model, Vocabulary::kSmallBytes}};
        })) {}

  ThreadPool& pool() const { return pool_; }
  Doc doc_for(Worker& worker) { return {own_[worker.number]->vocabulary, worker.arena}; }

 private:
  struct alignas(kThreadSpacing) Own {
    Vocabulary vocabulary;
  };

  ThreadPool& pool_;
  std::vector<std::unique_ptr<Own>> own_;
};

/// Calls `visit(position, worker)` for each sentence on the pool's threads, rewinding the arena
/// after it. It reports how far it is, as in "`done` 512 of 900 sentences".
template <class Visit>
void walk_sentences(uint64_t sentences, std::string_view done, Reporter& reporter, ThreadPool& pool,
                    Visit visit) {
  constexpr uint64_t kTasksPerThread = 16;
  constexpr uint64_t kMostInATask = 256;
  const uint64_t per_task = std::min(kMostInATask, sentences / (kTasksPerThread * pool.size()) + 1);
  pool.run((sentences + per_task - 1) / per_task, [&](size_t task, Worker& worker) {
    const uint64_t end = std::min(sentences, (task + 1) * per_task);
    for (uint64_t position = task * per_task; position < end; ++position) {
      reporter.poll();
      const Arena::Scope scope(worker.arena);
      visit(position, worker);
    }
    if (worker.number > 0) return;
    reporter.progress({fmt::format("{} {} of {} sentences", done, end, sentences),
                       static_cast<double>(end) / static_cast<double>(sentences)});
  });
}

/// A collective. Walks the sentences with a `visit(position, counts, doc)` that counts, and gives
/// the sums over all threads and ranks.
template <class Visit>
StageCounts count_over_sentences(uint64_t sentences, std::string_view done, Reporter& reporter,
                                 DocPool& docs, Communicator& ranks, Visit visit) {
  ThreadPool& pool = docs.pool();
  struct alignas(kThreadSpacing) Own {
    StageCounts counts;
  };
  std::vector<Own> by_thread(pool.size());
  walk_sentences(sentences, done, reporter, pool, [&](uint64_t position, Worker& worker) {
    Doc doc = docs.doc_for(worker);
    visit(position, by_thread[worker.number].counts, doc);
  });
  StageCounts total;
  for (Own& own : by_thread) total.add(own.counts);
  total.sum_over(ranks);
  return total;
}

/// Numbered lists of plain items kept on disk, so that what training remembers about each
/// sentence costs no resident memory. Threads may put different lists at once.
class SpillFile {
 public:
  bool empty() const { return end_ == 0; }

  template <class Item>
  void put(uint64_t number, std::span<Item> items) {
    static_assert(std::has_unique_object_representations_v<Item>, "padding would reach the file");
    const Extent extent{end_.fetch_add(items.size_bytes()), items.size_bytes()};
    data_.write_at(extent.offset, items.data(), extent.bytes);
    index_.write_at(number * sizeof extent, &extent, sizeof extent);
    for (uint64_t lists = lists_; lists <= number;) lists_.compare_exchange_weak(lists, number + 1);
  }

  /// A list that was never put is empty.
  template <class Item>
  std::span<Item> get(uint64_t number, Arena& arena) const {
    Extent extent{};
    if (number < lists_) index_.read_at(number * sizeof extent, &extent, sizeof extent);
    const std::span<Item> items = arena.allocate<Item>(extent.bytes / sizeof(Item));
    data_.read_at(extent.offset, items.data(), items.size_bytes());
    return items;
  }

 private:
  struct Extent {
    uint64_t offset;
    uint64_t bytes;
  };

  File data_ = File::scratch();
  File index_ = File::scratch();
  std::atomic<uint64_t> end_ = 0;
  std::atomic<uint64_t> lists_ = 0;  // That the index has room for.
};

/// Goes through a sentence, and calls `note` with whatever is to be counted. Threads call it at
/// once.
template <class... Noted>
using Noter = std::function<void(const Example& sentence, Arena& arena,
                                 const std::function<void(Noted...)>& note)>;

/// The most texts that a lexicon's values can stand for.
constexpr size_t kMostTexts = 16'000;

/// A collective. Adds the commonest texts to the list in `settings` that has this `name`, commonest
/// first, unless they are long. It leaves out a text if any piece of its `readable_part`, where
/// tabs part the pieces, is part of a word in only one sentence.
void count_texts(const CountingPass& pass, const Noter<std::string_view>& noter,
                 const std::function<std::string_view(std::string_view)>& readable_part,
                 std::string_view name, Record& settings);

/// Which of the values that a hash has had a lexicon keeps.
enum class Values : uint8_t { kCommonest, kAll };

/// A collective. Adds the commonest hashes to the "lexicon" in `settings`.
void count_lexicon(const Tuning& tuning, const CountingPass& pass,
                   const Noter<uint64_t, uint16_t>& noter, Values values, Record& settings);

/// The most entries that one call of `count_lexicon` adds.
size_t most_lexicon_entries(const Tuning& tuning, uint64_t max_weights);

/// The run and its pipeline each have the settings, and the stage indexes them.
constexpr uint64_t kBytesPerLexiconEntry =
    3 * sizeof(Lexicon::Entry) + sizeof(uint32_t) + sizeof(uint16_t);

/// The memory of a `stage` that calls both `count_texts` and `count_lexicon`.
CountingBytes lexicon_bytes(const Tuning& tuning, std::string_view stage, uint64_t max_weights);

/// A collective. The alphabet of a new model, from the characters of the training data.
Alphabet count_alphabet(const CountingPass& pass);

}  // namespace arcmix
