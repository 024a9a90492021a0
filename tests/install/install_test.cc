// What `./dev install` unpacks works from anywhere, with no checkout in reach.
#include <filesystem>

#include "tests/install/user.h"
#include "tests/support/manual.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

class Install : public testing::Test {
 protected:
  void SetUp() override {
    const Words unpack = {"sh", "-c", "umask 022; mkdir first && tar -xf \"$0\" -C first",
                          DataPath("tools/install/archive.tar")};
    ASSERT_TRUE(Printed(Execute(unpack, {.directory = scratch_.path()}), ""));
    MoveTo("moved");
  }

  void MoveTo(const std::string& name) {
    std::filesystem::rename(prefix_, scratch_.Path(name));
    prefix_ = scratch_.Path(name);
  }

  static Completed SleepAnHour(const std::string& lockstep) {
    return AsAUser(
        {lockstep, "run", "--start", "2030-01-01", "--", "sh", "-c", "sleep 1h; date -u +%T"});
  }

  Scratch scratch_;
  std::string prefix_ = scratch_.Path("first");
};

TEST_F(Install, RunsFromAMovedPrefix) {
  EXPECT_TRUE(Printed(SleepAnHour(prefix_ + "/bin/lockstep"), "01:00:00\n"));
}

// LD_PRELOAD has no way to quote either.
TEST_F(Install, RunsFromAPrefixWithASpaceAndAColon) {
  MoveTo("my tools:2");
  EXPECT_TRUE(Printed(SleepAnHour(prefix_ + "/bin/lockstep"), "01:00:00\n"));
}

TEST_F(Install, RunsThroughASymbolicLink) {
  std::filesystem::create_symlink(prefix_ + "/bin/lockstep", scratch_.Path("link"));
  EXPECT_TRUE(Printed(SleepAnHour(scratch_.Path("link")), "01:00:00\n"));
}

TEST_F(Install, SaysWhenItsShimIsMissing) {
  std::filesystem::remove_all(prefix_ + "/lib");
  const Completed outcome = SleepAnHour(prefix_ + "/bin/lockstep");
  EXPECT_TRUE(ExitedWith(outcome, 125));
  EXPECT_TRUE(SaidOnce(outcome, {"liblockstep-shim.so"}));
}

TEST_F(Install, RunsTheDemo) {
  const Completed outcome = AsAUser({prefix_ + "/bin/lockstep", "demo", "lamp"});
  EXPECT_TRUE(ExitedWith(outcome, 0));
}

// So a program may have its own copy of any library that ours are made from.
TEST_F(Install, LibrariesExportOnlyTheirInterfaces) {
  const auto symbols = [&](const Words& flags, const std::string& file) {
    return Execute(Words{"nm", "--demangle", "--just-symbols"} + flags + Words{prefix_ + file}).out;
  };
  const Words exported = Lines(symbols({"--extern-only", "--defined-only"}, "/lib/liblockstep.a"));
  ASSERT_EQ(exported.size(), 2U);
  for (const std::string& name : exported) EXPECT_TRUE(name.starts_with("lockstep::Test")) << name;
  for (const char* space : {"absl::", "re2::", "pugi::"}) {
    EXPECT_FALSE(Contains(symbols({"--undefined-only"}, "/lib/liblockstep.a"), space));
  }
  const std::string tron = "/lib/lockstep/liblockstep-tron.so";
  EXPECT_TRUE(Contains(symbols({"--dynamic", "--defined-only"}, tron), "tron_main"));
  EXPECT_FALSE(Contains(symbols({"--dynamic", "--defined-only"}, tron), "::"));
  EXPECT_FALSE(Contains(symbols({"--dynamic"}, tron), "pugi::"));
}

TEST_F(Install, HasItsManual) {
  EXPECT_TRUE(Contains(ReadFile(prefix_ + "/share/doc/lockstep/README.md"), "lockstep run"));
}

TEST_F(Install, UninstallsAsTheManualSaysAndSparesOtherFiles) {
  const std::string section =
      SectionOf(ReadFile(prefix_ + "/share/doc/lockstep/docs/install.md"), "## Uninstalling");
  const size_t start = section.find("cd PREFIX");
  ASSERT_NE(start, std::string::npos);
  const std::string commands = section.substr(start, section.find("```", start) - start);
  MoveTo("PREFIX");
  scratch_.Write("PREFIX/bin/other", "");
  ASSERT_TRUE(Printed(Execute({"sh", "-ec", commands}, {.directory = scratch_.path()}), ""));
  EXPECT_TRUE(Printed(Execute({"find", prefix_, "!", "-type", "d"}), prefix_ + "/bin/other\n"));
}

TEST_F(Install, HeaderCompilesAloneAsCAndCxxAndNeedsNoLibrary) {
  const std::string source = scratch_.Write(
      "main.c", "#include <lockstep.h>\nint main(void) { return lockstep_in_world(); }\n");
  const std::string program = scratch_.Path("program");
  for (const Words& compiler : {Words{"gcc", "-std=c99"}, Words{"g++", "-std=c++11"}}) {
    const Words strictly = {"-Wall", "-Wextra", "-Wpedantic", "-I" + prefix_ + "/include"};
    ASSERT_TRUE(Printed(Execute(compiler + strictly + Words{source, "-o", program}), ""));
    EXPECT_TRUE(ExitedWith(Execute({program}), 0));
    EXPECT_TRUE(ExitedWith(Execute({prefix_ + "/bin/lockstep", "run", "--", program}), 1));
  }
}

}  // namespace
}  // namespace lockstep::tests
