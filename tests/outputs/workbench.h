// A folder with something for every subcommand to work on.
#ifndef TESTS_OUTPUTS_WORKBENCH_H_
#define TESTS_OUTPUTS_WORKBENCH_H_

#include <filesystem>
#include <string>

#include "tests/tester/project.h"

namespace lockstep::tests {

// Following this model for one time unit takes for ever.
inline constexpr char kEndlessModel[] = R"(chan ping, pong;
    process P() { state A; init A; trans A -> A { sync ping?; }, A -> A { sync pong!; }; }
    process Q(const int[0,799] i) { clock c; state A { c <= 1 }; init A;
        trans A -> A { guard c == 1; assign c = 0; }; }
    system P, Q;)";

class Workbench : public Project {
 public:
  static constexpr const char* kProgram =
      "#!/bin/sh\nwhile read -r _; do sleep 0.003; echo pong; done\n";

  Workbench() : Project(Responder(), std::string(kPingPong) + "[sut]\ncommand = ['./program']\n") {
    Write("program", kProgram, 0755);
    Write("net.toml", "nodes = 2\nduration = '1s'\ncommand = ['echo', 'up']\n");
    Write("chart.scxml", R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">
        <state id="a"><transition event="go" target="a"/></state></scxml>)");
  }

  // `script` calls the program under test `lockstep`. Its exit code is that of a failing pipeline.
  Words Script(const std::string& script) const {
    const std::string folder = std::filesystem::path(LockstepPath()).parent_path();
    return {"bash", "-o", "pipefail", "-c", "PATH=" + folder + ":$PATH\n" + script};
  }
  Options Here() const {
    return {.directory = path(), .environment = {"TMPDIR=" + temporary_.path()}};
  }
  Completed Run(const std::string& script) const { return Execute(Script(script), Here()); }

  std::string Read(const std::string& name) const { return ReadFile(Path(name)); }
  bool Has(const std::string& name) const { return std::filesystem::exists(Path(name)); }
  bool LeftNoScratch() const { return std::filesystem::is_empty(temporary_.path()); }

 private:
  Scratch temporary_;
};

}  // namespace lockstep::tests

#endif  // TESTS_OUTPUTS_WORKBENCH_H_
