#include "learn/walk.h"

#include <tsl/robin_map.h>

#include <mutex>
#include <set>

#include "base/hash.h"
#include "base/slices.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "stages/class_choice.h"

namespace arcmix {
namespace {

struct ShortText {
  std::string_view view() const { return {bytes.data(), size}; }

  std::array<char, 71> bytes;
  uint8_t size;
};

struct NoText {};

/// In this order, any occurrence in `--train` outweighs all of those in `--also`.
struct Occurrences {
  static Occurrences one_in(const Example& sentence) {
    return {sentence.is_from_also ? 0U : 1U, 1};
  }
  auto operator<=>(const Occurrences&) const = default;

  uint32_t in_train;
  uint32_t in_all;
};

template <class Text>
struct Counted {
  /// `more` has the same id.
  void add(const Counted& more) {
    count = {count.in_train + more.count.in_train, count.in_all + more.count.in_all};
    if (only_in != more.only_in) only_in = Lexicon::kNoBlock;
  }

  uint64_t id;
  Occurrences count;
  uint32_t estimate;  // Of its count on all ranks together, and never too low.
  uint16_t only_in;
  [[no_unique_address]] Text text;
};

constexpr size_t kCountersPerItem = 2;

/// Calls `add`, on any thread, with the items that `collect(sentence, arena, items)` finds. Each
/// thread first sums those that it has seen lately, which are most.
template <class Item, class Collect, class Add>
void walk_items(const CountingPass& pass, Collect collect, Add add) {
  constexpr size_t kRecentItems = (size_t{1} << 20) / sizeof(Item);
  struct alignas(kThreadSpacing) Own {
    std::vector<Item> recent = std::vector<Item>(kRecentItems);
    std::vector<Item> found{};
  };
  auto by_thread = pass.pool.make_for_each_thread([] { return Own(); });
  pass.walk_at_once([&](const Example& sentence, Worker& worker) {
    auto& [recent, found] = *by_thread[worker.number];
    found.clear();
    collect(sentence, worker.arena, found);
    for (const Item& item : found) {
      Item& slot = recent[combine(1, item.id) % kRecentItems];
      if (slot.count.in_all > 0 && slot.id == item.id) {
        slot.add(item);
        continue;
      }
      if (slot.count.in_all > 0) add(slot);
      slot = item;
    }
  });
  pass.pool.run(by_thread.size(), [&](size_t thread, Worker& /*worker*/) {
    const std::unique_ptr<Own> own = std::move(by_thread[thread]);
    for (const Item& item : own->recent) {
      if (item.count.in_all > 0) add(item);
    }
  });
}

/// Keeps the items with the highest estimates. Many items are kept in several parts, so that
/// threads may add at once, and each part has room for somewhat more than its share. An estimate
/// depends on nothing but the item, so one that its part keeps is never dropped on the way, and its
/// count is exact.
template <class Item>
class Commonest {
 public:
  explicit Commonest(size_t capacity)
      : capacity_(capacity),
        parts_(std::clamp<size_t>(capacity / kFewestInAPart, 1, kMostParts)),
        in_a_part_(parts_.size() == 1 ? capacity : with_room_for_noise(capacity / parts_.size())) {
    for (Part& part : parts_) part.items.reserve(2 * in_a_part_);
  }

  void add(const Item& item) {
    Part& part = parts_[(item.id >> 16 & UINT32_MAX) * parts_.size() >> 32];
    const std::lock_guard lock(part.mutex);
    if (part.items.size() == 2 * in_a_part_) compact(part.items);
    part.items.push_back(item);
  }

  /// Gives each item once. They are in order of id, if no id has more than 48 bits.
  std::vector<Item> take(ThreadPool& pool) {
    pool.run(parts_.size(), [&](size_t part, Worker& /*worker*/) { compact(parts_[part].items); });
    std::vector<Item> all;
    all.reserve(parts_.size() * in_a_part_);
    for (Part& part : parts_)
      std::ranges::copy(std::exchange(part.items, {}), std::back_inserter(all));
    keep_first(capacity_, all);
    return all;
  }

 private:
  static constexpr size_t kFewestInAPart = 8192;
  static constexpr size_t kMostParts = 64;

  struct alignas(kThreadSpacing) Part {
    std::mutex mutex;
    std::vector<Item> items;
  };

  /// Keeps so many items of the highest estimates, in their order. No two may have the same id.
  static void keep_first(size_t count, std::vector<Item>& items) {
    if (items.size() <= count) return;
    const auto rank_of = [](const Item& item) { return std::pair(~item.estimate, item.id); };
    std::vector<std::pair<uint32_t, uint64_t>> ranks(items.size());
    std::ranges::transform(items, ranks.begin(), rank_of);
    std::ranges::nth_element(ranks, ranks.begin() + static_cast<ptrdiff_t>(count));
    std::erase_if(items, [&](const Item& item) { return rank_of(item) >= ranks[count]; });
  }

  void compact(std::vector<Item>& items) const {
    std::ranges::sort(items, {}, &Item::id);
    size_t kept = 0;
    for (const Item& item : items) {
      if (kept > 0 && items[kept - 1].id == item.id) {
        items[kept - 1].add(item);
      } else {
        items[kept++] = item;
      }
    }
    items.resize(kept);
    keep_first(in_a_part_, items);
  }

  size_t capacity_;
  std::vector<Part> parts_;
  size_t in_a_part_;
};

/// A collective. Merges the commonest items of each rank.
template <class Item>
std::vector<Item> merge_over_ranks(std::vector<Item> own, size_t capacity,
                                   const CountingPass& pass) {
  if (pass.ranks.size() == 1) return own;
  Commonest<Item> all(capacity);
  std::vector<Item> came;
  came.reserve(capacity);
  const auto add_those_that_came = [&] {
    pass.pool.run(pass.pool.slices(), [&](size_t slice, Worker& /*worker*/) {
      for (const Item& item : slice_of(std::span(came), slice, pass.pool.slices())) all.add(item);
    });
    came.clear();
  };
  pass.ranks.relay<Item>([&](auto emit) { std::ranges::for_each(std::exchange(own, {}), emit); },
                         [&](const Item& item) {
                           came.push_back(item);
                           if (came.size() == capacity) add_those_that_came();
                         });
  add_those_that_came();
  came.shrink_to_fit();
  return all.take(pass.pool);
}

/// `collect` is as for `walk_items`. There are two walks: to fill a table of counters that items
/// share by their hashes, and then to count those with the highest counters.
template <class Item, class Collect>
std::vector<Item> count_commonest(size_t capacity, const CountingPass& pass, Collect collect) {
  std::vector<uint64_t> counters(kCountersPerItem * capacity);
  const auto counter_of = [&](const Item& item) -> uint64_t& {
    return counters[combine(0, item.id) % counters.size()];
  };
  walk_items<Item>(pass, collect, [&](const Item& item) {
    std::atomic_ref(counter_of(item)).fetch_add(item.count.in_all, std::memory_order_relaxed);
  });
  pass.ranks.sum(counters);
  Commonest<Item> own(capacity);
  walk_items<Item>(pass, collect, [&](Item item) {
    item.estimate = static_cast<uint32_t>(std::min<uint64_t>(counter_of(item), UINT32_MAX));
    own.add(item);
  });
  counters = std::vector<uint64_t>();
  return merge_over_ranks(own.take(pass.pool), capacity, pass);
}

/// The pieces of `texts` that are part of a form or a lemma in at least two sentences.
std::set<std::string_view> shared_pieces(const std::vector<std::string_view>& texts,
                                         const CountingPass& pass) {
  tsl::robin_map<std::string_view, size_t> numbers;
  for (const std::string_view text : texts) {
    for_each_piece(text, '\t',
                   [&](std::string_view piece) { numbers.emplace(piece, numbers.size()); });
  }
  std::vector<uint64_t> sentences(numbers.size());
  size_t longest = 0;
  for (const auto& [piece, number] : numbers) longest = std::max(longest, piece.size());
  pass.walk_at_once([&](const Example& sentence, Worker& /*worker*/) {
    std::set<size_t> found;  // Leaves out those that have been counted often enough.
    const auto find_parts = [&](std::string_view word) {
      for (; !word.empty(); word.remove_prefix(1)) {
        for (size_t bytes = std::min(word.size(), longest); bytes > 0; --bytes) {
          const auto number = numbers.find(word.substr(0, bytes));
          if (number != numbers.end() && std::atomic_ref(sentences[number->second]) < 2)
            found.insert(number->second);
        }
      }
    };
    std::vector<int32_t> buffer;
    for (const Token& token : sentence.tokens) {
      if (token.lemma != nullptr) find_parts(to_utf8(to_characters(token.lemma->text, buffer)));
      const std::span<int32_t> form = to_characters(token.lexeme->text, buffer);
      for (int32_t& letter : form) letter = to_lower(plain_apostrophe(letter));
      find_parts(to_utf8(form));
    }
    for (const size_t number : found) ++std::atomic_ref(sentences[number]);
  });
  pass.ranks.sum(sentences);
  std::set<std::string_view> shared{""};
  for (const auto& [piece, number] : numbers) {
    if (sentences[number] > 1) shared.insert(piece);
  }
  return shared;
}

size_t most_texts(uint64_t max_weights) {
  constexpr uint64_t kWeightsPerText = 512;
  constexpr uint64_t kFewest = 256;
  return std::clamp<uint64_t>(max_weights / kWeightsPerText, kFewest, kMostTexts);
}

/// Of the entries that share this, a lexicon keeps one.
uint64_t identity_of(const Lexicon::Entry& entry, Values values) {
  return uint64_t{entry.key} << 16 | (values == Values::kAll ? entry.value : 0);
}

/// Drops the values that only `--also` gives a key, and seldom: in a large source, every common
/// word has had every wrong tag. The items are in order of id.
void drop_stray_values(std::vector<Counted<NoText>>& items) {
  constexpr uint64_t kRarestShare = 50;
  auto kept = items.begin();
  for (auto first = items.begin(), end = first; first != items.end(); first = end) {
    uint64_t total = 0;
    for (; end != items.end() && end->id >> 16 == first->id >> 16; ++end) {
      total += end->count.in_all;
    }
    for (; first != end; ++first) {
      if (first->count.in_train > 0 || first->count.in_all * kRarestShare >= total)
        *kept++ = *first;
    }
  }
  items.erase(kept, items.end());
}

/// An item's id is its key and then its value, and they are in order of that.
std::vector<Lexicon::Entry> entries_of(std::vector<Counted<NoText>> items, Values values) {
  drop_stray_values(items);
  std::vector<Lexicon::Entry> entries;
  Occurrences best_count{};
  for (const Counted<NoText>& item : items) {
    const Lexicon::Entry entry{static_cast<uint32_t>(item.id >> 16), static_cast<uint16_t>(item.id),
                               item.only_in};
    if (entries.empty() || identity_of(entries.back(), values) != identity_of(entry, values)) {
      entries.push_back(entry);
    } else if (item.count > best_count) {
      entries.back() = entry;
    } else {
      continue;
    }
    best_count = item.count;
  }
  return entries;
}

}  // namespace

size_t most_lexicon_entries(const Tuning& tuning, uint64_t max_weights) {
  constexpr uint64_t kWeightsPerEntry = 16;
  constexpr uint64_t kFewest = 4096;
  constexpr uint64_t kMost = uint64_t{1} << 21;
  constexpr uint64_t kMostPerWord = 6;
  return std::clamp(std::min(max_weights / kWeightsPerEntry, kMostPerWord * tuning.size.words),
                    kFewest, kMost);
}

void count_texts(const CountingPass& pass, const Noter<std::string_view>& noter,
                 const std::function<std::string_view(std::string_view)>& readable_part,
                 std::string_view name, Record& settings) {
  using Item = Counted<ShortText>;
  const auto collect = [&](const Example& sentence, Arena& arena, std::vector<Item>& found) {
    noter(sentence, arena, [&](std::string_view text) {
      Item item{hash64(text),
                Occurrences::one_in(sentence),
                0,
                0,
                {{}, static_cast<uint8_t>(text.size())}};
      if (text.size() > item.text.bytes.size()) return;
      std::ranges::copy(text, item.text.bytes.begin());
      found.push_back(item);
    });
  };
  std::vector<Item> items = count_commonest<Item>(most_texts(pass.max_weights), pass, collect);
  std::ranges::sort(items, [](const Item& a, const Item& b) {
    return std::tie(b.count, a.id) < std::tie(a.count, b.id);
  });
  const auto& earlier = settings.get<std::vector<std::string>>(name);
  const std::set<std::string_view> known(earlier.begin(), earlier.end());
  std::vector<std::string> texts = earlier;
  std::vector<std::string_view> found;
  found.reserve(items.size());
  for (const Item& item : items) found.push_back(readable_part(item.text.view()));
  const std::set<std::string_view> shared = shared_pieces(found, pass);
  for (const Item& item : items) {
    const std::string_view text = item.text.view();
    bool is_wanted = texts.size() < kMostTexts && !known.contains(text);
    for_each_piece(readable_part(text), '\t', [&](std::string_view piece) {
      is_wanted = is_wanted && shared.contains(piece);
    });
    if (is_wanted) texts.emplace_back(text);
  }
  settings.set(name, std::move(texts));
}

void count_lexicon(const Tuning& tuning, const CountingPass& pass,
                   const Noter<uint64_t, uint16_t>& noter, Values values, Record& settings) {
  using Item = Counted<NoText>;
  const uint64_t block_length = tuning.block_length();
  const auto collect = [&](const Example& sentence, Arena& arena, std::vector<Item>& found) {
    const uint16_t block = block_number(sentence.position, block_length);
    noter(sentence, arena, [&](uint64_t hash, uint16_t value) {
      found.push_back(
          {(hash & UINT32_MAX) << 16 | value, Occurrences::one_in(sentence), 0, block, {}});
    });
  };
  std::vector<Lexicon::Entry> entries = entries_of(
      count_commonest<Item>(most_lexicon_entries(tuning, pass.max_weights), pass, collect), values);

  // What a model from --init-model knew stays, unless the new data says otherwise.
  const auto identity = [&](const Lexicon::Entry& entry) { return identity_of(entry, values); };
  const auto fresh = std::ssize(entries);
  for (Lexicon::Entry earlier : Lexicon::unpack(settings.get<std::vector<uint8_t>>("lexicon"))) {
    earlier.only_in = Lexicon::kNoBlock;
    const auto end = entries.begin() + fresh;
    const auto same =
        std::ranges::lower_bound(entries.begin(), end, identity(earlier), {}, identity);
    if (same == end || identity(*same) != identity(earlier)) {
      entries.push_back(earlier);
    } else if (same->value == earlier.value) {
      *same = earlier;
    }
  }
  std::ranges::inplace_merge(entries, entries.begin() + fresh, {}, identity);
  settings.set("lexicon", Lexicon::pack(entries));
}

CountingBytes lexicon_bytes(const Tuning& tuning, std::string_view stage, uint64_t max_weights) {
  constexpr uint64_t kKeptPerText = 512;
  // A rank's own items, another's, and over twice as many while those of all are cut down.
  constexpr uint64_t kCopies = 5;
  constexpr uint64_t kCounters = kCountersPerItem * sizeof(uint64_t);
  uint64_t entries = most_lexicon_entries(tuning, max_weights);
  uint64_t texts = std::min<uint64_t>(most_texts(max_weights), tuning.size.words);
  const uint64_t counting =
      std::max(entries * (kCopies * sizeof(Counted<NoText>) + kCounters),
               most_texts(max_weights) * (kCopies * sizeof(Counted<ShortText>) + kCounters));
  if (tuning.work.earlier != nullptr) {
    for (const auto& [name, value] : tuning.work.earlier->spec.settings_of(stage).fields()) {
      // Twice, since the earlier model stays in memory too.
      if (const auto* packed = std::get_if<std::vector<uint8_t>>(&value)) {
        entries += 2 * packed->size() / sizeof(Lexicon::Entry);
      } else if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
        texts += 2 * list->size();
      }
    }
  }
  return {counting, entries * kBytesPerLexiconEntry + texts * kKeptPerText};
}

}  // namespace arcmix
