// What the library does with a user's files.
#include "support/files.h"
#include "arcmix/arcmix.h"

namespace arcmix {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(LibraryFiles, ATreebankReplacesATextOnlyByForce) {
  const Folder folder;
  const std::string path = folder.write("novel", "It was a dark night.\n");
  const std::vector<Sentence> sentences = treebank_from_string("Go\tVB\t0\n");
  EXPECT_THAT(error_of([&] { write_treebank(path, sentences); }), HasSubstr("--force"));
  EXPECT_EQ(contents_of(path), "It was a dark night.\n");
  write_treebank(path, sentences, std::nullopt, {.force = true});
  write_treebank(path, sentences);
  EXPECT_EQ(contents_of(path), "Go\tVB\t0\n\n");
}

TEST(LibraryFiles, WarnsOfWhatIsPassedOverOrLost) {
  const Folder folder;
  folder.write("a.conllu", "# sent_id = 1\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\tNote=1\n");
  folder.write("README", "About it.\n");
  std::vector<std::string> warnings;
  const OnWarning note = [&](const std::string& warning) { warnings.push_back(warning); };
  treebank_to_string(read_treebank(folder.path(), std::nullopt, note), Format::kMalt, note);
  for (const char* subject : {"README", "LEMMA", "MISC", "comments"}) {
    EXPECT_THAT(warnings, Contains(HasSubstr(subject)));
  }

  testing::internal::CaptureStderr();
  read_treebank(folder.path());
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("README"));
}

}  // namespace
}  // namespace arcmix
