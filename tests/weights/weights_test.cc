#include <map>
#include <numeric>

#include "base/atomic_file.h"
#include "support/files.h"
#include "support/trees.h"
#include "support/weights.h"
#include "weights/frozen_rows.h"
#include "weights/frozen_weights.h"
#include "weights/sparse_update.h"

namespace arcmix {
namespace {

using Plain = std::map<Key, Weight>;

template <class Table>
std::vector<KeyWeight> entries_of(const Table& table) {
  std::vector<KeyWeight> entries;
  table.for_each([&](Key key, Weight weight) { entries.push_back({key, weight}); });
  return entries;
}

Weight weight_in(const Plain& plain, Key key) { return plain.contains(key) ? plain.at(key) : 0; }

/// Rows of up to 64 neighbouring keys overflow their buckets; two lie at the ends of the key space.
std::vector<Key> crowded_keys(Random& random) {
  std::vector<Key> keys;
  for (int row = 0; row < 300; ++row) {
    const Key feature = row == 0 ? 0 : row == 1 ? kNoKey : random.next();
    for (uint32_t i = 0; i < (row % 8 < 2 ? 64U : 2U); ++i)
      keys.push_back(class_key(feature, i, 64));
  }
  return keys;
}

void change_at_random(WeightTable& table, Plain& plain, const std::vector<Key>& keys,
                      Random& random) {
  for (int step = 0; step < 10000; ++step) {
    const Key key = keys[random.below(keys.size())];
    const Weight delta = static_cast<Weight>(random.below(5)) - 2;
    table.add(key, delta);
    if ((plain[key] += delta) == 0 || key == kNoKey) plain.erase(key);
  }
}

TEST(WeightTable, AgreesWithAStandardMapAtAnySize) {
  for (const size_t capacity : {3000, 5000, 100000}) {
    Random random({capacity});
    const std::vector<Key> keys = crowded_keys(random);
    WeightTable table(capacity);
    Plain plain;
    ThreadPool pool(3);
    for (Key round = 0; round < 4; ++round) {
      change_at_random(table, plain, keys, random);
      table.erase_if(pool, [&](Key key, Weight) { return key % 5 == round; });
      std::erase_if(plain, [&](const auto& entry) { return entry.first % 5 == round; });
      std::vector<KeyWeight> expected;
      for (const auto& [key, weight] : plain) expected.push_back({key, weight});
      EXPECT_TRUE(entries_of(table) == expected);
      EXPECT_EQ(table.size(), plain.size());
      for (const Key key : keys) ASSERT_EQ(table.find(key), weight_in(plain, key));
    }
  }
}

TEST(BothTables, SumGroupsAlikeOnEveryInstructionSet) {
  Random random({2});
  std::vector<Key> keys = crowded_keys(random);
  WeightTable table(4000);
  Plain plain;
  change_at_random(table, plain, keys, random);
  random.shuffle(std::span(keys));
  std::vector<uint32_t> ends;
  std::vector<Weight> expected;
  for (uint32_t next = 0; next < keys.size(); ends.push_back(next)) {
    expected.push_back(0);
    const uint32_t length = ends.size() == 3 ? 1500 : random.below(20);
    for (uint32_t i = 0; i < length && next < keys.size(); ++i) {
      expected.back() += weight_in(plain, keys[next++]);
    }
  }
  FrozenWeights frozen;
  frozen.assign(pack(table));
  for_each_instruction_set([&] {
    for (const WeightView* weights : std::array<const WeightView*, 2>{&table, &frozen}) {
      std::vector<Weight> sums(ends.size(), -1);
      weights->sum_groups(keys, ends, sums);
      EXPECT_EQ(sums, expected);
    }
  });
}

/// Sizes on both sides of the least number of buckets, with keys that differ in any one bit.
TEST(FrozenWeights, TellsEveryKeyFromItsNeighbours) {
  std::array tables{FrozenWeights(), FrozenWeights(400000)};
  for (const size_t size : {1000, 400000, 2000, 0}) {
    Random random({size});
    WeightTable table(size);
    std::vector<Key> keys{0, kNoKey - 1, kNoKey};
    for (size_t i = 0; i < size; ++i) {
      const Key key = i < 2 ? keys[i] : random.next();
      table.add(key, static_cast<Weight>(random.below(kMaxWeight)) - kMaxWeight / 2);
      if (i < 20000) keys.insert(keys.end(), {key, key ^ (1U << i % 32)});
    }
    const PackedWeights packed = pack(table);
    const WeightTable rounded = unpack(packed);
    std::vector<uint32_t> ends(keys.size());
    std::iota(ends.begin(), ends.end(), 1);
    for (FrozenWeights& frozen : tables) {
      std::vector<Weight> sums(keys.size(), -1);
      frozen.assign(packed);
      frozen.sum_groups(keys, ends, sums);
      for (size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(sums[i], rounded.find(keys[i]));
    }
  }
}

TEST(FrozenRows, AddRowsOfEveryLengthAsAPlainLoopDoes) {
  for (const size_t classes : {1, 1024, 16, 128, 32, 130, 70, 5}) {
    const size_t row_size = std::bit_ceil(classes);
    Random random({row_size});
    WeightTable table(40 * row_size);
    std::vector<Key> rows{0, kNoKey};
    while (rows.size() < 60) rows.push_back(random.next());
    for (size_t row = 0; row < 40; ++row) {
      const size_t length = row % 4 == 1 ? row_size : random.below(row_size / (1 + row % 16) + 1);
      for (size_t i = 0; i < length; ++i) {
        const Key key = class_key(rows[row], random.below(row_size), row_size);
        table.add(key, static_cast<Weight>(random.below(255)) - 127 - table.find(key));
      }
    }
    std::vector<Key> features(600, rows[1]);  // Enough to overflow 16 bits.
    while (features.size() < 900) features.push_back(rows[random.below(rows.size())]);
    std::vector<Weight> expected(row_size, 7);
    for (const Key feature : features) {
      for (Key i = 0; i < classes; ++i) expected[i] += table.find(class_key(feature, i, row_size));
    }
    FrozenRows frozen(classes, 100);
    frozen.assign({});
    frozen.assign(pack(table, FrozenRows::kLargestValue));
    for_each_instruction_set([&] {
      Arena arena;
      std::vector<Weight> scores(row_size, 7);
      frozen.add_rows(frozen.find_rows(features, row_size, arena), scores);
      EXPECT_EQ(scores, expected);
    });
  }
}

TEST(WeightTable, SumsRowsAlikeWithAndWithoutDenseCopies) {
  Random random({3});
  const std::vector<Key> keys = crowded_keys(random);
  std::vector<Key> features{0, kNoKey, 12345};
  for (int i = 0; i < 200; ++i) features.push_back(keys[random.below(keys.size())]);
  WeightTable table(4000);
  Plain plain;
  ThreadPool pool(3);
  for (int round = 0; round < 3; ++round) {
    if (round == 1) table.speed_up_rows(64, pool);
    change_at_random(table, plain, keys, random);
    if (round == 2) table.add(5, 1 << 20);  // Too large for a dense copy.
    if (round == 2) plain[5] += 1 << 20;
    std::vector<Weight> expected(64);
    for (const Key feature : features) {
      for (Key i = 0; i < 64; ++i) expected[i] += weight_in(plain, class_key(feature, i, 64));
    }
    for_each_instruction_set([&] {
      Arena arena;
      std::vector<Weight> scores(64);
      const WeightTable::Rows rows = table.find_rows(features, 64, arena);
      EXPECT_EQ(rows.dense.empty(), round == 0);
      table.add_rows(rows, scores);
      EXPECT_EQ(scores, expected);
    });
  }
}

TEST(WeightTable, KeepsWeightsPastTheLastClassOutOfDenseCopies) {
  constexpr size_t kRowSize = 128;
  WeightTable table(4000);
  for (Key column = 0; column < 70; ++column) table.add(kRowSize + column, 2);
  ThreadPool pool(1);
  table.speed_up_rows(70, pool);
  const std::array<Key, 1> features{kRowSize};
  Arena arena;
  EXPECT_EQ(table.find_rows(features, kRowSize, arena).dense.size(), 1U);
  table.add(2 * kRowSize - 1, 3);
  std::vector<Weight> scores(kRowSize);
  table.add_rows(table.find_rows(features, kRowSize, arena), scores);
  EXPECT_EQ(scores[69], 2);
  EXPECT_EQ(scores.back(), 3);
}

TEST(WeightTable, SaturatesAtItsBound) {
  WeightTable table(10);
  table.add(1, INT32_MAX);
  table.add(1, INT32_MAX);
  EXPECT_EQ(table.find(1), kMaxWeight);
}

TEST(SumByKey, KeepsFirstOrderAndDropsZeros) {
  Arena arena;
  std::vector<KeyWeight> terms{{9, 1}, {4, 2}, {kNoKey, 5}, {7, 3}, {9, 4}, {4, -2}};
  EXPECT_TRUE(std::ranges::equal(sum_by_key(terms, arena), std::vector<KeyWeight>{{9, 5}, {7, 3}}));
}

TEST(SumByKey, AgreesWithAStandardMap) {
  Random random({4});
  Arena arena;
  for (const uint32_t count : {0, 1, 5, 3000}) {
    std::vector<KeyWeight> terms;
    Plain expected;
    while (terms.size() < count) {
      terms.push_back({random.below(count) << 20, static_cast<Weight>(random.below(5)) - 2});
      expected[terms.back().key] += terms.back().weight;
    }
    std::erase_if(expected, [](const auto& entry) { return entry.second == 0; });
    Plain found;
    for (const auto [key, sum] : sum_by_key(terms, arena))
      ASSERT_TRUE(found.emplace(key, sum).second);
    EXPECT_EQ(found, expected);
  }
}

TEST(PackedWeights, QuantisesAndSurvivesAFile) {
  PackedWeights packed(100000, INT16_MAX, 4);
  for (const KeyWeight entry : {KeyWeight{1, 100000}, {2, 1}, {70000, -7}, {kNoKey - 1, 6}}) {
    packed.append(entry);
  }
  const File file = File::scratch();
  ArchiveWriter out(file, FileKind::kModel);
  packed.write(out);
  out.finish();
  ArchiveReader in(file, FileKind::kModel);
  const WeightTable table = unpack(PackedWeights::read(in));
  EXPECT_TRUE(
      (entries_of(table) == std::vector<KeyWeight>{{1, 100000}, {70000, -8}, {kNoKey - 1, 8}}));
}

}  // namespace
}  // namespace arcmix
