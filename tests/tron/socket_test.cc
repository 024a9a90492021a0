// SocketAdapter and the remote clock: byte for byte, and with a Java program.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <csignal>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "tests/tron/tron_test.h"
#include "vclock/base/descriptor.h"

namespace lockstep::tests {
namespace {

sockaddr_in Loopback(int port, in_addr_t host = INADDR_LOOPBACK) {
  return {AF_INET, htons(port), {htonl(host)}};
}

// Stays ours until its end, though a listener that reuses addresses may take it.
class ReservedPort {
 public:
  ReservedPort() {
    const int on = 1;
    setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    socklen_t size = sizeof address_;
    EXPECT_EQ(bind(socket_.get(), reinterpret_cast<sockaddr*>(&address_), size), 0);
    getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address_), &size);
  }
  std::string text() const { return std::to_string(ntohs(address_.sin_port)); }

 private:
  vclock::Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address_ = Loopback(0);
};

// Bytes are written in hex, with any spaces.
class Peer {
 public:
  explicit Peer(const std::string& port, in_addr_t host = INADDR_LOOPBACK) {
    const timeval limit = {.tv_sec = 30};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    const int on = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const sockaddr_in address = Loopback(std::stoi(port), host);
    connected_ =
        connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  }

  bool connected() const { return connected_; }
  void Close() { socket_ = vclock::Descriptor(); }

  void Send(const std::string& hex) {
    for (const char byte : absl::HexStringToBytes(Bare(hex))) {
      send(socket_.get(), &byte, 1, MSG_NOSIGNAL);
    }
  }

  void SendWhole(const std::string& hex) {
    const std::string bytes = absl::HexStringToBytes(Bare(hex));
    send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  std::string Read(size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(std::max<ssize_t>(0, recv(socket_.get(), bytes.data(), count, MSG_WAITALL)));
    return bytes;
  }

  void Exchange(const std::string& sent, const std::string& reply) {
    Send(sent);
    EXPECT_EQ(absl::BytesToHexString(Read(Bare(reply).size() / 2)), Bare(reply)) << sent;
  }

 private:
  static std::string Bare(const std::string& hex) { return absl::StrReplaceAll(hex, {{" ", ""}}); }

  vclock::Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  bool connected_ = false;
};

// One go at time 0, and ok(7) at any time after it.
class Socket : public testing::Test {
 protected:
  void Launch(const Words& flags = {"-Q", "0"}) {
    const std::string model =
        folder_.Write("model.xta", R"(chan go, ok; int v; clock x;
        process P() { state A, B, C; init A;
          trans A -> B { sync go?; }, B -> C { )" +
                                       guard_ + "sync ok!; assign v = 7; }; } system P;");
    tester_ = std::make_unique<Process>(
        Tron(flags + Words{"-P", "eager", "-D", log_, "-I", "SocketAdapter", model, "--", "0"}));
    adapter_ = std::make_unique<Peer>(AdapterPort(*tester_));
  }

  void Begin() {
    adapter_->Exchange("01 02 67 6f", "00 00 00 01");
    adapter_->Exchange("02 02 6f 6b", "00 00 00 02");
    adapter_->Exchange("04 00 00 00 02 01 76", "00 00 00 00");
    adapter_->Exchange("05 00 00 00 00 00 00 27 10", "00 00 00 00");
    adapter_->Exchange("06 " + timeout_, "00 00 00 00");
    adapter_->Exchange("40", "00");
  }

  void BeginAndGo(const Words& flags = {"-Q", "0"}) {
    Launch(flags);
    Begin();
    adapter_->Exchange("", "00 00 00 01 00 00");
  }

  Scratch folder_;
  std::string guard_;
  std::string timeout_ = "00 00 03 e8";
  std::string log_ = folder_.Path("driver.log");
  std::unique_ptr<Process> tester_;
  std::unique_ptr<Peer> adapter_;
};

TEST_F(Socket, SpeaksBothProtocolsByteForByte) {
  Launch();
  Peer thread(ClockPort(*tester_));
  thread.Exchange("01 74  03", "00 00 00 00");
  thread.Exchange("07", "00 00 00 00");
  thread.Exchange("05 00000000", "00 00 00 00");
  thread.Send("09 00000000 00000000");
  Peer reader(ClockPort(*tester_));
  reader.Exchange("01 72  01", "00 00 00 00");
  Begin();
  adapter_->Exchange("", "00 00 00 01 00 00");
  reader.Exchange("0d 00000000  0e", "00000000 00000000");
  adapter_->Send("80 00 00 01");
  thread.Exchange("", "00 00 00 00");
  thread.Exchange("0b 00000000 00000000 00000001 00000002", "00 00 00 41");
  thread.Exchange("0a 00000000 00000000 00000002 00000103", "00 00 00 41");
  thread.Exchange("0e", "00000002 00000103");
  adapter_->Exchange("00 00 00 02 00 01 00 00 00 07", "80 00 00 01");
  thread.Exchange("06 00000000", "00 00 00 00");
  thread.Send("08 00000000  04 00000000  7f");
  EXPECT_EQ(adapter_->Read(1), "");
  EXPECT_TRUE(Ends(tester_->Wait(), 0, {"TEST PASSED: ", "Time elapsed: 1000 tu = 10s\n"}));
  EXPECT_EQ(ReadFile(log_),
            "input go();\noutput ok(v);\nprecision 10000;\ntimeout 1000;\n"
            "input go();\ndelay @2000259;\noutput ok(7);\ndelay @10000000;\n");
}

TEST_F(Socket, JudgesOutputsOnTheHostClock) {
  BeginAndGo({});
  adapter_->SendWhole("80 00 00 05  00 00 00 02 00 01 ff ff ff f8");
  EXPECT_EQ(adapter_->Read(1), "");
  EXPECT_TRUE(Ends(tester_->Wait(), 2, {"TEST FAILED: ", "gave ok(-8)"}));
}

TEST_F(Socket, NamesAStallOfTheHost) {
  guard_ = "guard x <= 30;";
  BeginAndGo({});
  kill(tester_->pid(), SIGSTOP);
  adapter_->SendWhole("00 00 00 02 00 01 00 00 00 07");
  usleep(500'000);
  kill(tester_->pid(), SIGCONT);
  EXPECT_TRUE(Ends(tester_->Wait(), 3, {"too late, but the host stalled the tester for"}));
}

TEST_F(Socket, PassesASilentAdapterOnlyIfItHasRead) {
  timeout_ = "00 00 00 1e";
  BeginAndGo({});
  EXPECT_TRUE(Ends(tester_->Wait(), 0, {"TEST PASSED"}));
  Launch({});
  Begin();
  EXPECT_TRUE(Ends(tester_->Wait(), 3, {"nothing shows that it read an input"}));
}

TEST_F(Socket, PutsErrorsIntoWordsAndRefusesAnIncompleteStart) {
  Launch();
  adapter_->Exchange("01 ff" + std::string(510, '7'), "ff ff ff ff");
  adapter_->Exchange("7f ff ff ff ff", "7f");
  EXPECT_EQ(adapter_->Read(127).substr(0, 28), "the model has no channel 'ww");
  adapter_->Exchange("03 00 00 00 09 01 76", "ff ff ff fe");
  adapter_->Exchange("05 00 00 00 00 00 00 00 00", "ff ff ff fd");
  adapter_->Exchange("40", "25");
  EXPECT_EQ(adapter_->Read(100), "the adapter has not set the time unit");
  EXPECT_TRUE(Ends(tester_->Wait(), 1, {"has not set the time unit"}));
}

TEST_F(Socket, NamesWhatIsWrongWithAFrame) {
  for (const auto& [frame, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"00 00 00 02 ff ff", "65535 values, but ok carries 1"},
           {"00 00 00 02 00 00", "0 values, but ok carries 1"},
           {"00 00 00 09 00 00", "no channel has the id 9"},
           {"00 00 00 01 00 00", "go, is not an output"},
           {"80 00 00 02", "acknowledges more inputs"},
           {"00 00 00 02 00 01 00", "short frame: 00 00 00 02 00 01 00, and closed"},
           {"", "closed its connection before the test was over"}}) {
    BeginAndGo();
    adapter_->SendWhole(frame);
    adapter_->Close();
    EXPECT_TRUE(Ends(tester_->Wait(), 1, {complaint}));
  }
  Launch();
  adapter_->Send("47");
  EXPECT_TRUE(Ends(tester_->Wait(), 1, {"malformed frame, 47: there is no opcode 71"}));
}

TEST_F(Socket, NamesWhatIsWrongWithACommand) {
  for (const auto& [command, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"0f", "the thread 't' sent the clock an unknown command: 0f"},
           {"05 00 00", "the thread 't' closed its connection to the clock after a short frame"},
           {"0d 00 00 00 03", "the thread 't' named the condition 3"}}) {
    Launch();
    Peer(ClockPort(*tester_)).SendWhole("01 74" + command);
    EXPECT_TRUE(Ends(tester_->Wait(), 1, {complaint}));
  }
}

TEST_F(Socket, GivesUpOnAMissingAcknowledgementOrHalfAFrame) {
  BeginAndGo({"-Q", "0", "--stall-limit", "1s"});
  EXPECT_TRUE(Ends(tester_->Wait(), 3, {"has not acknowledged an input for 1s"}));
  BeginAndGo({"--stall-limit", "1s"});
  adapter_->SendWhole("00 00");
  EXPECT_TRUE(Ends(tester_->Wait(), 1, {"short frame: 00 00, and no more for 1s"}));
}

TEST_F(Socket, LetsThreadsRunTogetherIfOneWaitsOutsideTheClock) {
  BeginAndGo({"-Q", "0", "--stall-limit", "3s"});
  Peer silent(ClockPort(*tester_));
  Peer other(ClockPort(*tester_));
  silent.Send("01 73");
  adapter_->Send("80 00 00 01");
  other.Exchange("01 6f  0e", "00000000 00000000");
  silent.Send("7f");
  other.Send("7f");
  EXPECT_TRUE(Ends(tester_->Wait(), 0, {"the thread 's' has not come back to the clock"}));
}

TEST_F(Socket, LeavesAWholeLogAtAnInterrupt) {
  BeginAndGo();
  adapter_->Exchange("00 00 00 02 00 01 00 00 00 07", "80 00 00 01");
  kill(tester_->pid(), SIGINT);
  EXPECT_TRUE(Ends(tester_->Wait(), 128 + SIGINT, {"TEST INCONCLUSIVE: ", "cut short by SIGINT"}));
  EXPECT_TRUE(ReadFile(log_).ends_with("input go();\noutput ok(7);\nstop;\n"));
  EXPECT_TRUE(Ends(Replay(folder_.Path("model.xta"), ReadFile(log_)), 3, {"recording stops"}));
}

TEST_F(Socket, ListensOnOneAddress) {
  constexpr in_addr_t kOtherLoopback = INADDR_LOOPBACK + 1;
  Launch();  // For its model.
  const ReservedPort port;
  const std::string model = folder_.Path("model.xta");
  const Process usual(Tron({"-Q", port.text(), "-I", "SocketAdapter", model, "--", "0"}));
  AdapterPort(usual);
  EXPECT_FALSE(Peer(port.text(), kOtherLoopback).connected());
  EXPECT_TRUE(Ends(Execute(Tron({"-Q", port.text(), "-I", "SocketAdapter", model, "0"})), 1,
                   {"cannot listen on 127.0.0.1 port " + port.text()}));
  const Process other(Tron({"--listen", "127.0.0.2", "-I", "SocketAdapter", model, "--", "0"}));
  EXPECT_TRUE(Peer(PortAfter(other, "127.0.0.2 port "), kOtherLoopback).connected());
}

TEST_F(Socket, AProgramJoinsTheClockThroughTheLibrary) {
  Launch();
  Peer creator(ClockPort(*tester_));
  creator.Exchange("01 63  07", "00 00 00 00");
  creator.Send("7f");
  Process program({DataPath("tests/tron/echo_program"), ClockPort(*tester_)});
  ASSERT_TRUE(program.AwaitOut("joined"));
  Begin();
  adapter_->Exchange("", "00 00 00 01 00 00");
  adapter_->Send("80 00 00 01");
  EXPECT_TRUE(Printed(program.Wait(), "joined as 2 with 0\nwoke 1 at 3 500000000\n"));
  EXPECT_TRUE(Ends(tester_->Wait(), 0, {}));
}

class Java : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    classes = new Scratch;
    EXPECT_TRUE(
        ExitedWith(Execute({"javac", "-J-XX:TieredStopAtLevel=1", "-d", classes->path(),
                            DataPath("tests/tron/Client.java"), DataPath("tests/tron/Lamp.java")}),
                   0));
  }
  static void TearDownTestSuite() { delete classes; }

  // The tester listens if the seed is odd.
  Completed Test(int seed, const std::string& fault, const Words& flags = {}) {
    const ReservedPort clock;
    const ReservedPort port;
    const bool odd = seed % 2 == 1;
    Process lamp({"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classes->path(),
                  "Lamp", clock.text(), odd ? "connect" : "listen", port.text(), fault});
    const Completed outcome =
        Execute(Tron(flags +
                     Words{"-qQ", clock.text(), "-P", "10,100", "-F", "300", "-I", "SocketAdapter",
                           "-v", "9", model_, "-X", std::to_string(seed), "-D", log_, "--"} +
                     (odd ? Words{port.text()} : Words{"127.0.0.1", port.text()})));
    EXPECT_EQ(lamp.Wait().out,
              "refused: the model has no channel 'levle'; did you mean 'level'?\n");
    return outcome;
  }

  static inline Scratch* classes = nullptr;
  std::string model_ = DataPath("tests/tron/lamp.xta");
  std::string log_ = classes->Path("driver.log");
};

TEST_F(Java, TheLampPassesRepeatsAndReplays) {
  Words logs;
  for (const int seed : {1, 2, 3, 4, 1, 2}) {
    EXPECT_TRUE(Ends(Test(seed, "none"), 0, {"TEST PASSED: ", "Time elapsed: 5000 tu = 50s"}));
    logs.push_back(ReadFile(log_));
    EXPECT_GT(Lines(logs.back()).size(), 400);
    EXPECT_TRUE(Ends(Replay(model_, logs.back()), 0, {}));
  }
  EXPECT_NE(logs[0], logs[1]);
  EXPECT_EQ(logs[0], logs[4]);
  EXPECT_EQ(logs[1], logs[5]);
}

TEST_F(Java, EachFaultFailsAndSoDoesItsLog) {
  int seed = 0;
  for (const auto& [fault, reason] : std::vector<std::pair<std::string, std::string>>{
           {"early", "Output produced too early"},
           {"late", "IUT failed to produce output in time"},
           {"value", "Observed output with wrong values"},
           {"sticky", ""}}) {
    EXPECT_TRUE(Ends(Test(++seed, fault), 2, {"TEST FAILED: " + reason, "Last good states:"}));
    EXPECT_TRUE(Ends(Replay(model_, ReadFile(log_)), 2, {"TEST FAILED: " + reason}));
  }
}

// The drowsy lamp notes a grasp's time only if its thread has seen the release before it.
TEST_F(Java, AGraspAtOnceAfterAReleaseFindsALostWakeUp) {
  EXPECT_TRUE(Ends(Test(1, "drowsy"), 0, {"TEST PASSED"}));
  model_ = classes->Write(
      "hasty.xta",
      absl::StrReplaceAll(ReadFile(model_), {{"Away { x <= 100 }", "Away { x <= 0 }"},
                                             {"guard x >= 1; sync grasp", "sync grasp"}}));
  EXPECT_TRUE(Ends(Test(1, "drowsy"), 2, {"TEST FAILED"}));
  const std::string log = ReadFile(log_);
  Test(1, "drowsy");
  EXPECT_EQ(ReadFile(log_), log);
  for (const int seed : {1, 2}) EXPECT_TRUE(Ends(Test(seed, "none"), 0, {"TEST PASSED"}));
}

TEST_F(Java, AStalledThreadIsNamed) {
  EXPECT_TRUE(Ends(Test(1, "stall", {"--stall-limit", "3s"}), 3,
                   {"TEST INCONCLUSIVE: ", "the thread 'bulb' kept the clock still for 3s"}));
}

TEST_F(Java, ACrashIsAnErrorAndLeavesALogThatReplays) {
  EXPECT_TRUE(Ends(Test(1, "crash"), 1, {"the adapter closed its connection"}));
  EXPECT_TRUE(Ends(Replay(model_, ReadFile(log_)), 3, {"the recording stops"}));
}

}  // namespace
}  // namespace lockstep::tests
