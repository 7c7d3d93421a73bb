#include "io/files/output.h"

#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/files/input_files.h"
#include "support/files.h"

namespace {
bool lacks_attributes = false;
}  // namespace

/// Takes the place of the C library's, to act as a file system without extended attributes.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fsetxattr(int file, const char* name, const void* value, size_t size,
                         int flags) noexcept {
  if (!lacks_attributes)
    return static_cast<int>(syscall(SYS_fsetxattr, file, name, value, size, flags));
  errno = ENOTSUP;
  return -1;
}

namespace arcmix {
namespace {

class OutputProof : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override { lacks_attributes = GetParam(); }
  void TearDown() override { lacks_attributes = false; }

  static void write(const std::string& path, std::string_view text) {
    Output output(path, OutputKind::kText, {}, false);
    output.write(text);
    output.commit();
  }
};

TEST_P(OutputProof, LastsUntilTheTextIsChanged) {
  const Folder folder;
  const std::string path = folder.path("out");
  write(path, "one");
  std::filesystem::create_symlink("out", folder.path("link"));
  write(folder.path("link"), "two");
  write(path, "six");
  EXPECT_THAT(find_input_files({folder.path()}).passed_over, testing::IsEmpty());

  const auto time = std::filesystem::last_write_time(path);
  folder.write("out", "ten");
  std::filesystem::last_write_time(path, time);
  EXPECT_THAT(error_of([&] { write(path, "one"); }), testing::HasSubstr("--force"));
  EXPECT_EQ(contents_of(path), "ten");
}

TEST_P(OutputProof, IsAskedForAgainAtTheEnd) {
  const Folder folder;
  write(folder.path("out"), "one");
  Output output(folder.path("out"), OutputKind::kText, {}, false);
  folder.write("out", "edited during the run");
  EXPECT_THAT(error_of([&] { output.commit(); }), testing::HasSubstr("--force"));
  EXPECT_EQ(contents_of(folder.path("out")), "edited during the run");
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutAttributes, OutputProof, testing::Bool());

}  // namespace
}  // namespace arcmix
