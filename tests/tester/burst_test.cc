// Two inputs of one instant, both given before the program runs.
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

constexpr const char* kEggTimer = R"(chan stop;
process P() { state Off, On { x <= 5 }; init Off; trans
  Off -> On { sync ping?; assign x = 0; }, On -> Off { sync stop?; },
  On -> Off { guard x >= 5; sync pong!; }; }
process Cook() { state Idle, Waiting; init Idle; trans
  Idle -> Waiting { sync ping!; assign y = 0; }, Waiting -> Idle { sync pong?; },
  Waiting -> Idle { guard y >= 1 && y <= 4; sync stop!; }; }
system P, Cook;)";

class Burst : public testing::Test {
 protected:
  static Words EggTimer(const std::string& kind) {
    return {"--", DataPath("tests/tester/egg_timer"), kind};
  }

  // Whether an eager tester gives an input at once to a program that takes any and says nothing.
  static bool Bursts(const std::string& spec, const Words& command) {
    const Project project(R"(chan stop; process P() { state A; init A; trans
        A -> A { sync ping?; }, A -> A { sync stop?; }; }
      process U() { state A, B; init A; trans
        A -> B { guard y >= 1; sync ping!; }, B -> A { sync stop!; assign y = 0; }; } system P, U;)",
                          spec);
    const std::string log = project.Path("log");
    const Completed outcome =
        project.Test(Words{"--for", "100ms", "--input-timing", "eager", "--log", log} + command);
    EXPECT_TRUE(Passes(outcome));
    EXPECT_TRUE(Contains(ReadFile(log), " input stop "));
    return Contains(ReadFile(log), " at-once\n");
  }

  static std::string Inputs(const std::string& ping = "", const std::string& stop = "") {
    return "[[input]]\nchannel = 'ping'\n" + ping + "\n[[input]]\nchannel = 'stop'\n" + stop + "\n";
  }

  // Takes all that comes on a Unix socket.
  static Words Sink(const std::string& type) {
    return {"--", "python3", "-c",
            "import socket, sys\n"
            "s = socket.socket(socket.AF_UNIX, socket." +
                type +
                ")\n"
                "s.bind(sys.argv[1])\n"
                "if s.type == socket.SOCK_STREAM: s.listen(); s = s.accept()[0]\n"
                "while s.recv(4096): pass",
            "{dir}/socket"};
  }

  Project timer_{kEggTimer, std::string(kPingPong) + "[[input]]\nchannel = 'stop'\n"};
  std::string log_ = timer_.Path("log");
};

TEST_F(Burst, FindsALostWakeUpThatALogReplays) {
  EXPECT_TRUE(Fails(timer_.Test(Words{"--for", "1m", "--log", log_} + EggTimer("racy")),
                    {"too early", "input   ping  (before the program ran)\n"}));
  EXPECT_TRUE(Contains(ReadFile(log_), " input ping at-once\n"));
  EXPECT_TRUE(Fails(timer_.Replay(log_), {"too early"}));
}

TEST_F(Burst, NeverFailsTheCorrectedProgram) {
  for (int seed = 1; seed <= 10; ++seed) {
    const Words flags = {"--for", "10s", "--seed", std::to_string(seed), "--log", log_};
    EXPECT_TRUE(Passes(timer_.Test(flags + EggTimer("fixed"))));
    EXPECT_TRUE(Contains(ReadFile(log_), " at-once\n"));
    EXPECT_TRUE(Passes(timer_.Replay(log_)));
  }
}

TEST_F(Burst, AListAsksForItOrNot) {
  const std::string list = "0s ping; +1ms stop; +0s ping";
  EXPECT_TRUE(Passes(timer_.Test(Words{"--inputs", list} + EggTimer("racy"))));
  EXPECT_TRUE(Passes(timer_.Test(Words{"--inputs", list + " input-first"} + EggTimer("racy"))));
  EXPECT_TRUE(Fails(timer_.Test(Words{"--inputs", list + " at-once"} + EggTimer("racy")),
                    {"1ms too early"}));
}

TEST_F(Burst, ShrinkingKeepsTheOneThatMatters) {
  EXPECT_TRUE(Fails(Execute(timer_.Command(Words{"--for", "1m"} + EggTimer("racy"))),
                    {" ping; +1ms stop; +0s ping at-once'", "repeated the shrunk run exactly"}));
}

TEST_F(Burst, OnlyOfMessagesThatTheProgramCanTellApartInOrder) {
  const Words cat = Shell("trap '' USR1; exec cat >/dev/null");
  EXPECT_TRUE(Bursts(Inputs(), cat));
  EXPECT_FALSE(Bursts(Inputs("send = 'p'"), cat));
  EXPECT_FALSE(Bursts(Inputs("send = \"" + std::string(512, 'p') + "\\n\""), cat));
  EXPECT_FALSE(Bursts(Inputs("signal = 'SIGUSR1'"), cat));
  EXPECT_FALSE(Bursts(Inputs("", "signal = 'SIGUSR1'"), cat));
  EXPECT_FALSE(Bursts("[sut]\nconnect = 'pty'\n" + Inputs(), cat));
}

TEST_F(Burst, OnSockets) {
  const std::string stream = "[sut]\nconnect = 'unix://{dir}/socket'\n";
  EXPECT_TRUE(Bursts(stream + Inputs(), Sink("SOCK_STREAM")));
  EXPECT_FALSE(Bursts(stream + "ignore = ['^OK']\n" + Inputs(), Sink("SOCK_STREAM")));
  EXPECT_TRUE(Bursts("[sut]\nconnect = 'unixgram://{dir}/socket'\n" + Inputs("send = 'p'"),
                     Sink("SOCK_DGRAM")));
  EXPECT_FALSE(Bursts(stream + "[[connection]]\nname = 'keys'\nconnect = 'stdio'\n" +
                          Inputs("", "connection = 'keys'"),
                      Sink("SOCK_STREAM")));
}

}  // namespace
}  // namespace lockstep::tests
