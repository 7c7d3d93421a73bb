#include "io/files/collection.h"
#include "support/files.h"

namespace arcmix {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> names_of(const std::vector<Member>& members) {
  std::vector<std::string> names;
  names.reserve(members.size());
  for (const Member& member : members) names.push_back(member.name);
  return names;
}

TEST(Collection, MirrorsThePathsBelowTheirCommonFolder) {
  const Folder folder;
  for (const char* name : {"in/a/1", "in/a/deep/2", "in/b/1"}) folder.write(name, "");
  const auto names = [&](std::vector<std::string> paths) {
    for (std::string& path : paths) path = folder.path(path);
    return names_of(gather_collection(paths, folder.path("out"), {}).members);
  };
  EXPECT_THAT(names({"in/a/"}), ElementsAre("1", "deep/2"));
  EXPECT_THAT(names({"in/a/1"}), ElementsAre("1"));
  EXPECT_THAT(names({"in/b", "in/a/1", "in/a/../b/1"}), ElementsAre("a/1", "b/1"));
}

TEST(Collection, NeverWritesOverWhatItReads) {
  const Folder folder;
  const std::string input = folder.write("in/1", "");
  const auto refusal = [&](const std::string& path, const std::string& output) {
    return error_of(
        [&] { gather_collection({path}, folder.path(output), {folder.path("models/1")}); });
  };
  folder.write("models/1", "");
  std::filesystem::create_directory_symlink("in", folder.path("link"));
  EXPECT_THAT(refusal(input, "link"), HasSubstr("would destroy it"));
  EXPECT_THAT(refusal(input, "models"), HasSubstr("would destroy it"));
  EXPECT_THAT(refusal(folder.path("in"), "link/new"), HasSubstr("lies in the input folder"));
  EXPECT_EQ(refusal(folder.path("in"), "in2"), "no error");
}

TEST(Collection, IsSharedEvenlyBySize) {
  const std::vector<Member> all{{"", "a", 10}, {"", "b", 90}, {"", "c", 40}, {"", "d", 40}};
  std::vector<Member> first = all;
  std::vector<Member> second = all;
  keep_share(first, 0, 2);
  keep_share(second, 1, 2);
  EXPECT_THAT(names_of(first), ElementsAre("b"));
  EXPECT_THAT(names_of(second), ElementsAre("a", "c", "d"));
}

TEST(DoneList, HoldsOnlyWhileSettingsInputAndOutputStayTheSame) {
  const Folder folder;
  const Member member{folder.write("in", "words"), "x", 5};
  const auto is_done = [&](uint64_t settings) {
    return DoneList(folder.path("out"), {settings, 0}, 0).state_of(member) == OutputState::kDone;
  };
  folder.write("out/x", "trees");
  folder.write("out/.arcmix-done/3", "\n12ab");
  EXPECT_FALSE(is_done(1));
  DoneList(folder.path("out"), {1, 0}, 3)
      .add(member, hash_contents(File::open(member.input)),
           hash_contents(File::open(folder.path("out/x"))));
  EXPECT_TRUE(is_done(1));
  EXPECT_FALSE(is_done(2));
  folder.write("in", "Words");
  EXPECT_FALSE(is_done(1));
  folder.write("in", "words");
  folder.write("out/x", "Trees");
  EXPECT_FALSE(is_done(1));
}

}  // namespace
}  // namespace arcmix
