// Makes a test of each case of a program (see cases.h) in each setting, named SETTING.CASE.
// Usage: case_runner PROGRAM STATIC_PROGRAM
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
    const Outcome outcome = Execute(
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

int RunCases(const std::string& program, const std::string& static_program) {
  const PublicCopies copies;
  const auto confine = [] {
    BecomeOrdinaryUser();
    DenyWhatContainersDeny();
  };
  const Setting settings[] = {
      {"Native", program},
      {"Virtual", program, LockstepPath()},
      {"CheckingShortcuts", program, LockstepPath(), {"--check-shortcuts"}},
      {.name = "Static", .program = static_program, .lockstep = LockstepPath(), .is_static = true},
      {"Confined", copies.Add(program), copies.lockstep(), {}, confine},
  };
  const std::vector<Case> cases = ListCases(program);
  for (const Setting& setting : settings) {
    for (const Case& entry : cases) {
      if (entry.world_only && setting.lockstep.empty()) continue;
      if (entry.dynamic_only && setting.is_static) continue;
      testing::RegisterTest(setting.name.c_str(), entry.name.c_str(), nullptr, nullptr, __FILE__,
                            __LINE__, [=] { return new CaseTest(entry, setting); });
    }
  }
  return RUN_ALL_TESTS() || cases.empty();
}

}  // namespace
}  // namespace lockstep::tests

int main(int count, char** arguments) {
  using lockstep::tests::DataPath;
  testing::InitGoogleTest(&count, arguments);
  if (count != 3) return 2;
  return lockstep::tests::RunCases(DataPath(arguments[1]), DataPath(arguments[2]));
}
