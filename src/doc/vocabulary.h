#pragma once

#include "base/arena.h"
#include "doc/inventory.h"
#include "doc/lexeme.h"

namespace arcmix {

/// What a model adds to the lexemes that are made for it. Threads may share one.
class Lexicographer {
 public:
  virtual ~Lexicographer() = default;

  /// May change a word's normal form or its spelling, before its Lexeme is made.
  virtual void respell(std::string& /*word*/) const {}
  /// Fills in what the model's lexicons know of the word.
  virtual void describe(Lexeme& /*lexeme*/) const {}
};

/// One thread's cache from letters to lexemes, and from the text of tags and labels to what a word
/// points to. An entry depends only on its text, so no result depends on what the cache holds.
class Vocabulary {
 public:
  /// For parsing: some 25,000 word types with their memos, which make up over nine tenths of most
  /// text.
  static constexpr size_t kUsualBytes = size_t{14} << 20;
  /// For training, where few have memos.
  static constexpr size_t kSmallBytes = size_t{2} << 20;

  /// With that, its entries and its tables together.
  static constexpr size_t kSmallResidentBytes = 2 * kSmallBytes;

  /// The first two must outlive it. Past `most_bytes`, it starts afresh between two Docs.
  Vocabulary(const Inventory& inventory, const Lexicographer& model,
             size_t most_bytes = kUsualBytes);

  const Inventory& inventory() const { return inventory_; }

  // What these return lasts while any Doc uses the vocabulary.
  const Lexeme& lexeme(std::string_view text);
  const Tags& tags(std::string_view upos, std::string_view xpos, std::string_view feats);
  const Relation& relation(std::string_view name);

  /// The `count` items that a stage keeps for one of its lexemes. `fill` sets them the first time,
  /// and again whenever the stage's weights have another `edition`, which is never 0. If the
  /// vocabulary is full, they are made in `scratch` and not kept.
  template <class Item, class Fill>
  std::span<Item> memo(const Lexeme& lexeme, Lexeme::MemoKind kind, uint64_t edition, size_t count,
                       Arena& scratch, Fill fill) {
    Lexeme::Memo& memo = lexeme.memos[kind];
    if (memo.items == nullptr && bytes_ < most_bytes_) {
      bytes_ += count * sizeof(Item);
      memo.items = entries_.pack<Item>(count);
    }
    const std::span items(memo.items ? static_cast<Item*>(memo.items) : scratch.pack<Item>(count),
                          count);
    if (memo.items == nullptr || std::exchange(memo.edition, edition) != edition) fill(items);
    return items;
  }

 private:
  friend class Doc;

  struct HashText {
    size_t operator()(std::string_view text) const { return hash64(text); }
  };
  template <class Entry>
  using ByText = tsl::robin_map<std::string_view, const Entry*, HashText, std::equal_to<>,
                                std::allocator<std::pair<std::string_view, const Entry*>>, true>;

  void open();
  void close() { --open_docs_; }
  std::string_view keep(std::string_view text);
  template <class Entry>
  Entry& keep_entry(const Entry& entry);

  const Inventory& inventory_;
  const Lexicographer& model_;
  size_t most_bytes_;
  size_t bytes_ = 0;
  size_t open_docs_ = 0;
  Arena entries_;
  ByText<Lexeme> lexemes_;
  ByText<Relation> unlisted_labels_;
  tsl::robin_map<uint64_t, const Tags*> tags_;
  std::string normal_;
};

}  // namespace arcmix
