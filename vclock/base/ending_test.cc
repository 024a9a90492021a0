#include "vclock/base/ending.h"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "gtest/gtest.h"
#include "vclock/base/output_file.h"
#include "vclock/base/scratch.h"

namespace lockstep::vclock {
namespace {

namespace fs = std::filesystem;

// Makes a scratch folder and a grandchild that holds the pipe, is signalled, and never returns.
[[noreturn]] void BeStubborn(const std::string& folder, bool defers) {
  HandleEndingSignals(std::chrono::milliseconds(10));
  const ScratchFolder scratch = MakeScratchFolder("scratch-", folder).value();
  fs::create_directories(scratch->path() + "/a/b");
  if (fork() == 0) {
    fork();
    for (;;) pause();
  }
  const FallbackOutput words(folder + "/words", "so far");
  {
    const FallbackOutput withdrawn(folder + "/withdrawn", "too early");
  }
  if (defers) DeferEndingSignals();
  std::raise(SIGTERM);
  if (!defers || EndingSignal() != SIGTERM) _exit(1);
  for (;;) pause();
}

TEST(EndingSignal, LeavesOnlyTheFallbackOutput) {
  for (const bool defers : {false, true}) {
    const ScratchFolder folder = MakeScratchFolder().value();
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const int child = fork();
    if (child == 0) BeStubborn(folder->path(), defers);
    close(ends[1]);
    char byte = 0;
    EXPECT_EQ(read(ends[0], &byte, 1), 0);  // All who held the other end are gone.
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM) << status;
    EXPECT_EQ(StartOfFile(folder->path() + "/words"), "so far");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder->path()), {}), 1);
  }
}

TEST(ScratchFolder, GoesWithoutWhatItsLinksLeadTo) {
  const ScratchFolder outer = MakeScratchFolder().value();
  ScratchFolder inner = MakeScratchFolder("inner-", outer->path()).value();
  const std::string path = inner->path();
  std::ofstream(outer->path() + "/kept") << "kept";
  fs::create_directory_symlink(outer->path(), path + "/link");
  for (int i = 0; i < 500; ++i) std::ofstream(path + "/" + std::to_string(i)) << i;
  inner.reset();
  EXPECT_FALSE(fs::exists(path));
  EXPECT_EQ(StartOfFile(outer->path() + "/kept"), "kept");
}

}  // namespace
}  // namespace lockstep::vclock
