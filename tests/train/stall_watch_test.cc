#include "cluster/stall_watch.h"

#include <gmock/gmock.h>

#include "train/run/train.h"

namespace arcmix {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Plays a job of waiting ranks with the default time-out, until one ends it or an hour has gone.
/// Ranks are `busy` or `blocked` outside a collective, and signs arrive where `reaches` says so.
std::vector<std::string> play(uint32_t ranks,
                              const std::function<bool(uint32_t, uint32_t)>& reaches,
                              uint32_t busy = UINT32_MAX, uint32_t blocked = UINT32_MAX) {
  std::vector<StallWatch> watches;
  watches.reserve(ranks);
  for (uint32_t rank = 0; rank < ranks; ++rank)
    watches.emplace_back(rank, ranks, kDefaultTimeoutSeconds);
  std::vector<std::string> said;
  for (uint64_t second = 1; second < 3600; ++second) {
    for (uint32_t rank = 0; rank < ranks; ++rank) {
      if (!reaches(rank, rank)) continue;
      const auto stall =
          watches[rank].tick(rank == busy ? second : 0, rank != busy && rank != blocked);
      if (stall) {
        said.push_back(fmt::format("{} waits {}s for {}", rank, stall->seconds, stall->ranks));
        if (stall->is_fatal) return said;
      }
      for (uint32_t other = 0; other < ranks; ++other) {
        if (other != rank && reaches(rank, other)) watches[other].hear(rank, watches[rank].sign());
      }
    }
  }
  return said;
}

bool always(uint32_t /*from*/, uint32_t /*to*/) { return true; }

TEST(StallWatch, LetsTheFirstLiveRankNameTheSilentOnes) {
  const auto reaches = [](uint32_t from, uint32_t /*to*/) { return from != 0 && from != 3; };
  EXPECT_THAT(play(5, reaches), ElementsAre("1 waits 60s for [0, 3]", "1 waits 600s for [0, 3]"));
}

TEST(StallWatch, WaitsForABusyRankButNotForABlockedOne) {
  EXPECT_THAT(play(3, always, 1), IsEmpty());
  EXPECT_THAT(play(3, always, 1, 2), ElementsAre("0 waits 60s for [2]", "0 waits 600s for [2]"));
}

TEST(StallWatch, LetsTheEndsOfACutLinkNameEachOther) {
  const auto reaches = [](uint32_t from, uint32_t to) { return from + to != 3; };
  EXPECT_THAT(play(3, reaches),
              ElementsAre("1 waits 60s for [2]", "2 waits 60s for [1]", "1 waits 600s for [2]"));
}

TEST(StallWatch, EndsAJobWhoseRanksAllAnswerAndAllWait) {
  EXPECT_THAT(play(3, always), ElementsAre("0 waits 60s for []", "0 waits 600s for []"));
}

TEST(WorkMeter, SeesSlowWorkButNotDaysOfKeepingWatch) {
  const auto signs_of_work = [](const auto& seconds_in_tick) {
    WorkMeter meter;
    double seconds = 0;
    int signs = 0;
    for (int tick = 0; tick < 100'000; ++tick)
      signs += meter.tick(seconds += seconds_in_tick(tick)) ? 1 : 0;
    return signs;
  };
  EXPECT_EQ(signs_of_work([](int tick) { return tick % 100 == 0 ? 0.01 : 0.00004; }), 0);
  EXPECT_GT(signs_of_work([](int /*tick*/) { return 0.001; }), 100'000 / 60);
}

TEST(PaceWatch, NamesOnlyARankThatIsSlowBothInAllAndForEachWord) {
  const std::vector<PaceWatch::Work> all{{2, 1000}, {6, 1000}, {2, 1000}, {6, 3000},
                                         {2, 100},  {9, 0},    {2, 1000}};
  for (uint32_t rank = 0; rank < all.size(); ++rank) {
    EXPECT_DOUBLE_EQ(PaceWatch::slowness_of(rank, all).value_or(0), rank == 1 ? 3 : 0) << rank;
  }
  EXPECT_FALSE(PaceWatch::slowness_of(0, std::span(all).first(1)));
}

}  // namespace
}  // namespace arcmix
