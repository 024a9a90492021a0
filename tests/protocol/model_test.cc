// SPIN searches every interleaving of turns.pml, and must find each mistake that is put into it.
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

// The assertions, as SPIN names them.
constexpr const char* kTimePasses = "time_may_pass";
constexpr const char* kForgotten = "nobody_is_forgotten";
constexpr const char* kNotRung = "is_rung_if_next";
constexpr const char* kLooksInVain = "gets_somewhere";
constexpr const char* kWrongAdoption = "is_in_a_call";
constexpr const char* kOutOfTurn = "is_its_turn";
constexpr const char* kTwoWriters = "(writer==me)";

struct Scene {
  std::string name;
  Words macros;
  std::vector<std::pair<std::string, std::string>> faults;  // With what each violates.
  bool is_long = false;
};

void PrintTo(const Scene& scene, std::ostream* stream) { *stream << scene.name; }

const std::vector<Scene> kScenes = {
    {"Futex",
     {"-DWAIT=FUTEX"},
     {{"JUMP_PAST_READY", kTimePasses},
      {"NAP_THOUGH_RUNG", kNotRung},
      {"FLAG_AFTER_PROBE", kWrongAdoption},
      {"FLAG_FOR_EACH_NAP", kWrongAdoption},
      {"SIGNAL_BEFORE_OUSTING", kTwoWriters}}},
    {"File", {"-DWAIT=FILE"}, {{"JUMP_WITHOUT_GATHERING", kTimePasses}}},
    {"Heard", {"-DWAIT=HEARD"}, {{"NO_SUSPICION", kTimePasses}}},
    {"Unheard", {"-DWAIT=UNHEARD"}, {{"NO_LOOK_AT_UNHEARD", kTimePasses}}},
    {"FutexWithAMishap",
     {"-DWAIT=FUTEX", "-DMISHAPS=1", "-DPOLLS"},
     {{"OUSTED_FOR_GOOD", kOutOfTurn}}},
    {"FileWithAMishap",
     {"-DWAIT=FILE", "-DMISHAPS=1", "-DPOLLS"},
     {{"NO_REBUILD", kTimePasses},
      {"NO_RETRY_AFTER_REBUILD", kTimePasses},
      {"NO_SECOND_WAKE", kLooksInVain},
      {"NO_NUDGE_AFTER_STOP", kForgotten},
      {"SIGNAL_BEFORE_SENDING_AWAY", kOutOfTurn},
      {"NAP_HIDES_ARRIVAL", kLooksInVain},
      {"UNLOCK_BY_STORE", kTwoWriters}}},
    {"HeardWithAMishap",
     {"-DWAIT=HEARD", "-DMISHAPS=1", "-DPOLLS"},
     {{"FORGET_STOPPED_WAKER", kTimePasses}}},
    {"UnheardWithAMishap", {"-DWAIT=UNHEARD", "-DMISHAPS=1"}, {{"NO_RING_ON_ARRIVAL", kForgotten}}},
    {"FutexWithThreeThreads", {"-DWAIT=FUTEX", "-DTHREADS=3"}, {}, true},
    {"FileWithThreeThreads", {"-DWAIT=FILE", "-DTHREADS=3"}, {}, true},
    {"HeardWithThreeThreads", {"-DWAIT=HEARD", "-DTHREADS=3"}, {}, true},
    {"FutexWithTwoMishaps",
     {"-DWAIT=FUTEX", "-DMISHAPS=2", "-DPOLLS"},
     {{"NO_SERIAL", kLooksInVain}},
     true},
};

// Gives the output of the first command that fails, or else of the search.
Completed Search(const Scene& scene, const std::string& fault) {
  const Scratch folder;
  folder.Write("turns.pml", ReadFile(DataPath("tests/protocol/turns.pml")));
  const Options options = {.directory = folder.path(), .limit_seconds = 900};
  // Optimising takes longer than a short search. With -b, a search that is cut short is an error.
  const Words tuning = scene.is_long ? Words{"-O1", "-DCOLLAPSE"} : Words{"-O0"};
  Completed outcome;
  for (const Words& command :
       {Words{"spin", "-DFAULT=" + fault} + scene.macros + Words{"-a", "turns.pml"},
        Words{"gcc", "-w", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-o", "pan", "pan.c"} + tuning,
        Words{"./pan", "-E", "-b", "-n", "-m20000", scene.is_long ? "-w25" : "-w22"}}) {
    outcome = Execute(command, options);
    if (!ExitedWith(outcome, 0)) break;
  }
  return outcome;
}

class Model : public testing::TestWithParam<Scene> {
 protected:
  void SetUp() override {
    if (GetParam().is_long && !LongForm()) GTEST_SKIP() << "set LOCKSTEP_LONG for this one";
  }
};
INSTANTIATE_TEST_SUITE_P(, Model, testing::ValuesIn(kScenes), testing::PrintToStringParamName());

TEST_P(Model, HoldsUnlessAFaultIsPutIn) {
  const Completed sound = Search(GetParam(), "0");
  EXPECT_TRUE(Says(sound, 0, {"errors: 0\n"}));
  EXPECT_FALSE(Contains(sound.out, "Search not completed")) << sound.out;
  for (const auto& [fault, violated] : GetParam().faults) {
    EXPECT_TRUE(Says(Search(GetParam(), fault), 0, {"assertion violated " + violated})) << fault;
  }
}

}  // namespace
}  // namespace lockstep::tests
