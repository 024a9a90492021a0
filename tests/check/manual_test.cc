#include <string>

#include "absl/strings/match.h"
#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

std::string Between(const std::string& text, const std::string& before, const std::string& after) {
  const size_t start = text.find(before) + before.size();
  return text.substr(start, text.find(after, start) - start);
}

TEST(ManualTest, TheFirstCheckPrintsWhatThePageShows) {
  const std::string page = ReadFile(DataPath("docs/check.md"));
  const Scratch scratch;
  scratch.Write("kettle.xta", Between(page, "`kettle.xta`:\n\n```\n", "```"));
  const std::string arguments = Between(page, "$ lockstep ", "\n");
  const Completed outcome =
      Execute({"sh", "-c", "\"$0\" " + arguments, LockstepPath()}, {.directory = scratch.path()});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  const std::string shown = Between(page, arguments + "\n", "0.00 s.");
  EXPECT_TRUE(absl::StartsWith(outcome.out, shown)) << outcome.out;
}

}  // namespace
}  // namespace lockstep::tests
