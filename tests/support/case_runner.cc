// Makes a test of each case of a program (see cases.h) in each setting, named SETTING.CASE.
// Usage: case_runner PROGRAM STATIC_PROGRAM MUSL_PROGRAM STATIC_MUSL_PROGRAM
#include <sys/stat.h>

#include <sstream>

#include "tests/support/confined.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

struct Case {
  std::string name;
  bool world_only;
  bool dynamic_only;
  Words flags;
  std::string notice;
};

struct Setting {
  std::string name;
  std::string program;
  std::string lockstep;  // Empty on the bare kernel.
  Words flags;
  std::function<void()> before_exec;
  bool is_static = false;
};

Words Split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<Case> ListCases(const std::string& program) {
  std::vector<Case> cases;
  for (const std::string& line : Lines(Execute({program, "--list"}).out)) {
    const Words fields = Split(line + "\t", '\t');
    cases.push_back(
        {fields[0], fields[1] == "1", fields[2] == "1", Split(fields[3], ' '), fields[4]});
  }
  return cases;
}

class CaseTest : public testing::Test {
 public:
  CaseTest(Case entry, Setting setting) : case_(std::move(entry)), setting_(std::move(setting)) {}

  void TestBody() override {
    const Scratch folder;
    chmod(folder.path().c_str(), 0777);
    const bool native = setting_.lockstep.empty();
    Words command = {setting_.program, case_.name, native ? "native" : "virtual"};
    if (!native) {
      command =
          Words{setting_.lockstep, "run"} + setting_.flags + case_.flags + Words{"--"} + command;
    }
    SCOPED_TRACE(testing::PrintToString(command));
    const Completed outcome = Execute(
        command,
        {.directory = folder.path(), .limit_seconds = 30, .before_exec = setting_.before_exec});
    if (native || case_.notice.empty()) {
      EXPECT_TRUE(Printed(outcome, "ok\n"));
    } else {
      EXPECT_EQ(outcome.out, "ok\n");
      EXPECT_TRUE(ExitedWith(outcome, 0));
      EXPECT_TRUE(SaidOnce(outcome, {case_.notice}));
    }
  }

 private:
  Case case_;
  Setting setting_;
};

int RunCases(const Words& programs) {
  const std::string& program = programs[0];
  const PublicCopies copies;
  const auto confine = [] {
    BecomeOrdinaryUser();
    DenyWhatContainersDeny();
  };
  const Setting settings[] = {
      {"Native", program},
      {"Virtual", program, LockstepPath()},
      {"CheckingShortcuts", program, LockstepPath(), {"--check-shortcuts"}},
      {.name = "Static", .program = programs[1], .lockstep = LockstepPath(), .is_static = true},
      {"Musl", programs[2], LockstepPath()},
      {.name = "StaticMusl", .program = programs[3], .lockstep = LockstepPath(), .is_static = true},
      {"Confined", copies.Add(program), copies.lockstep(), {}, confine},
  };
  for (const Setting& setting : settings) {
    const std::vector<Case> cases = ListCases(setting.program);
    if (cases.empty()) return 1;
    for (const Case& entry : cases) {
      if (entry.world_only && setting.lockstep.empty()) continue;
      if (entry.dynamic_only && setting.is_static) continue;
      testing::RegisterTest(setting.name.c_str(), entry.name.c_str(), nullptr, nullptr, __FILE__,
                            __LINE__, [=] { return new CaseTest(entry, setting); });
    }
  }
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace lockstep::tests

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  if (count != 5) return 2;
  lockstep::tests::Words programs(arguments + 1, arguments + count);
  for (std::string& program : programs) program = lockstep::tests::DataPath(program);
  return lockstep::tests::RunCases(programs);
}
