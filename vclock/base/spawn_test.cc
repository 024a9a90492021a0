#include "vclock/base/spawn.h"

#include <sys/wait.h>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "vclock/base/streams.h"

namespace lockstep::vclock {
namespace {

// What bash prints on its descriptor `number`, if it is given `stdio`.
std::string PrintedOn(int number, const std::vector<int>& stdio, const StreamEnds& pipe) {
  const std::string script = absl::StrCat("echo hello >&", number);
  const int pid = StartHelper({.arguments = {"bash", "-c", script}, .stdio = stdio}).value();
  waitpid(pid, nullptr, 0);
  std::string bytes;
  ReadSome(pipe.ours.get(), bytes);
  return bytes;
}

TEST(StartHelper, HandsOnADescriptorThatHasItsNumberAlready) {
  const StreamEnds pipe = PipeFromChild().value();
  const int theirs = pipe.theirs.get();
  std::vector<int> stdio(theirs, STDERR_FILENO);
  stdio.push_back(theirs);
  EXPECT_EQ(PrintedOn(theirs, stdio, pipe), "hello\n");
}

TEST(StartHelper, HandsOnADescriptorWhoseNumberAnotherGets) {
  const StreamEnds pipe = PipeFromChild().value();
  const int theirs = pipe.theirs.get();
  std::vector<int> stdio(theirs + 1, STDERR_FILENO);
  stdio.push_back(theirs);
  EXPECT_EQ(PrintedOn(theirs + 1, stdio, pipe), "hello\n");
}

}  // namespace
}  // namespace lockstep::vclock
