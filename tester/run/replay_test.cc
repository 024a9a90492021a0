// Runs of simulated systems are logged and replayed, and logs are written by hand.
#include <fstream>
#include <set>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tester/run/inputs.h"
#include "tester/run/run.h"
#include "vclock/base/random.h"

namespace lockstep::run {
namespace {

using online::Cause;
using online::Observation;
using std::chrono::milliseconds;
using vclock::Duration;
using Kind = Observation::Kind;

std::string Write(const std::string& name, const std::string& text) {
  const std::string path = testing::TempDir() + "/" + name;
  std::ofstream(path) << text;
  return path;
}

Setup Prepared(const std::string& model, const std::string& keys = "") {
  Write("model.xta", "chan ping, pong, pongs; clock x, y;\n" + model);
  const std::string spec = "model = 'model.xta'\nunit = '1ms'\nduration = '60ms'\n" + keys + R"(
      input = [{ channel = 'ping' }]
      output = [{ channel = 'pong' }, { channel = 'pongs' }])";
  const Subject object = {.make_object = [](const spec::Spec&) { return nullptr; }};
  return Prepare(spec::ReadSpec(Write("spec.toml", spec)).value(), object).value();
}

std::string Responder(const std::string& invariant = "x <= 5",
                      const std::string& rest = "system P;") {
  return "process P() { state Idle, Busy { " + invariant + R"( }; init Idle; trans
      Idle -> Busy { sync ping?; assign x = 0; },
      Busy -> Idle { guard x >= 2; sync pong!; }; })" +
         rest;
}

std::string WithUser(const std::string& guard) {
  return Responder("x <= 5", R"(process U() { state A { y <= 8 }; init A; trans
      A -> A { guard y >= 6; sync ping!; assign y = 0; },
      A -> A { guard )" + guard + "; sync pong?; }; } system P, U;");
}

// Mostly answers in time, and now and then does anything else that an adapter can.
class Erratic final : public adapter::System {
 public:
  Erratic(uint64_t seed, bool host) : random_(seed), host_(host), spins_(Rarely()) {}

  Duration Now() const override { return now_; }
  bool TimeoutIsDue() const override { return due_ == now_; }
  online::Evidence Inspect() override { return {.time_added = milliseconds(spins_ ? 2 : 0)}; }

  Observation WaitUntil(Duration time) override {
    const bool fires = due_ < time;
    now_ = std::max(now_, std::min(due_, time));
    if (host_ && Rarely()) now_ += milliseconds(random_.Below(6));
    return fires || due_ < now_ ? Settle() : Observation();
  }

  Observation Settle() override {
    if (due_ > now_) return {};
    due_ = Rarely() ? now_ + milliseconds(random_.Below(2)) : Duration::max();
    if (!Rarely()) return {Kind::kOutput, {1}};
    const std::vector<Observation> endings = {{Kind::kOutput, {2}},
                                              {Kind::kFault, {}, "the program crashed"},
                                              {Kind::kObstacle, {}, "the test was stopped"},
                                              {Kind::kGone}};
    return endings[random_.Below(endings.size())];
  }

  absl::Status Send(online::Event& /*input*/) override {
    if (Rarely() && Rarely()) return absl::UnavailableError("the pipe is full");
    due_ = now_ + milliseconds(Rarely() ? random_.Below(9) : 2 + random_.Below(4));
    if (Rarely() && Rarely()) due_ = Duration::max();
    return absl::OkStatus();
  }

 private:
  bool Rarely() { return random_.Below(8) == 0; }

  vclock::Random random_;
  bool host_;
  bool spins_;
  Duration now_{};
  Duration due_ = Duration::max();
};

void ExpectTheSameEnd(Setup& setup, uint64_t seed, std::set<Cause>& causes) {
  const bool host = seed % 3 == 0;
  const std::string log_path = testing::TempDir() + "/run.log";
  setup.subject.make_object = [&](const spec::Spec&) {
    return std::make_unique<Erratic>(seed, host);
  };
  Options options = {.seed = seed};
  if (host) options.world.clock = vclock::ClockKind::kHost;
  if (seed % 5 == 0)
    options.script = ParseInputs(setup.spec.actions, "6ms ping; +7ms ping").value();
  const online::Result run = RunOnce(setup, options, {{.log = log_path}}).value().result;
  const online::Result replay = Replay(setup, log_path).value().result;
  causes.insert(run.cause);
  std::string log;
  std::getline(std::ifstream(log_path), log, '\0');
  ASSERT_EQ(replay.reason, run.reason) << log;
  ASSERT_EQ(replay.verdict, run.verdict) << log;
  ASSERT_EQ(replay.time, run.time) << log;
  ASSERT_EQ(replay.outputs, run.outputs) << log;
}

TEST(Replay, EndsAsTheRunDid) {
  const std::vector<std::string> models = {
      Responder(),
      Responder("x < 5"),
      WithUser("true"),
      WithUser("y <= 4"),
      R"(process P() { state A, B { x <= 1 }; init A; trans
           A -> B { sync ping?; assign x = 0; }; } system P;)",
      "process P() { state A, B; init A; trans A -> B {}, A -> A { sync ping?; }; } system P;",
      R"(int n; process P() { state A, B; init A; trans A -> B { sync ping?; },
           B -> B { guard n < 999; assign n++; }; } system P;)"};
  std::set<Cause> causes;
  for (const std::string& model : models) {
    for (const char* tolerance : {"tolerance = '0s'", "tolerance = '200us'"}) {
      run::Setup setup = Prepared(model, tolerance);
      setup.spec.max_states = 50;
      for (uint64_t seed = 1; seed <= 200; ++seed) {
        ASSERT_NO_FATAL_FAILURE(ExpectTheSameEnd(setup, seed, causes)) << model;
      }
    }
  }
  EXPECT_EQ(causes.size(), 13U);  // All but kWrongValues.
}

std::string Judged(const std::string& log, const std::string& model = Responder()) {
  const absl::StatusOr<Report> report = Replay(Prepared(model), Write("hand.log", log));
  if (!report.ok()) {
    return absl::StrReplaceAll(report.status().message(), {{testing::TempDir() + "/", ""}});
  }
  return Name(report->result.verdict) + ": " + report->result.reason;
}

constexpr const char* kPassTo3 =
    "pass: the program kept to the model for 3ms, where the log ends without a verdict";

TEST(Replay, JudgesBareEventsHoweverTheyAreSaved) {
  EXPECT_EQ(Judged("0 input ping\n0.003 output pong\n"), kPassTo3);
  EXPECT_EQ(
      Judged("\xEF\xBB\xBF# Mine\r\n\r\n 0s\tinput  ping # so\r\nfuture 1\r\n3ms output pong"),
      kPassTo3);
  EXPECT_EQ(Judged("0 input ping\n0.001 output pong\n"),
            "fail: at 1ms the program gave pong, which is 1ms too early");
  EXPECT_EQ(Judged("0 input ping\nquiet 0.005\n"),
            "fail: at 5ms the model requires an output, but the program gave none");
  EXPECT_EQ(Judged("lockstep-log 1\n"), "inconclusive: the log ends before its first event");
}

TEST(Replay, IgnoresWhatTheVerdictLineClaims) {
  const std::string late =
      "0 input ping\ncause silence\nlate 0.007 pong\n0.005 verdict fail at 5ms it was late\n";
  EXPECT_EQ(Judged(late, Responder("x <= 7")),
            "pass: the program kept to the model for 7ms, where the log ends");
  EXPECT_EQ(Judged(late, Responder("x <= 6")),
            "fail: at 6ms the model requires an output, but the program gave none; pong came 1ms "
            "later");
  EXPECT_EQ(Judged("0 input ping\n1 verdict pass the program kept to the model for 1s\n"),
            "fail: at 5ms the model requires an output, but the program gave none");
  EXPECT_EQ(
      Judged("0 input ping\ncause obstacle\nstopped 1 Ctrl-C\n1 verdict inconclusive Ctrl-C\n"),
      "fail: at 5ms the model requires an output, but the program gave none");
}

// The answer is due at the instant of its input, which is where a cut would do harm.
TEST(Replay, NeverFailsAGoodLogThatIsCutAnywhere) {
  const run::Setup setup = Prepared(R"(process P() { state A, B { x <= 0 }; init A; trans
      A -> B { sync ping?; assign x = 0; }, B -> A { sync pongs!; }; } system P;)");
  const std::string head =
      "lockstep-log 1\nseed 1\n0 input ping\n0 output pongs\n0.001000000 input ping input-first\n";
  const std::string tail =
      "0.001000000 output pongs\n0.012000000 input ping program-first\n"
      "0.012000000 output pongs\n0.060000000 verdict pass the program kept to the model for 60ms\n";
  for (size_t size = 0; size <= tail.size(); ++size) {
    const auto report = Replay(setup, Write("cut.log", head + tail.substr(0, size)));
    ASSERT_TRUE(report.ok()) << size << report.status();
    EXPECT_EQ(report->result.verdict, Verdict::kPass) << size;
  }
  const auto torn = Replay(setup, Write("cut.log", head + "0.001000000 output pong"));
  EXPECT_EQ(torn->replayed.value().torn_line, 6);
}

TEST(Replay, NamesTheLineOfAMistake) {
  for (const auto& [log, error] : std::vector<std::pair<std::string, std::string>>{
           {"lockstep-log 2\n", "hand.log:1: '2' is a version"},
           {"\n1,5 input ping\n", "hand.log:2: '1,5' is not a time"},
           {"-1 input ping\n", "hand.log:1: '-1' is not a time"},
           {"input ping\n", "hand.log:1: 'input' needs a time"},
           {"1 ping\n", "hand.log:1: 'ping' is not input, output or verdict"},
           {"1 input pong\n", "hand.log:1: 'pong' is an output"},
           {"1 input pang\n", "hand.log:1: 'pang' is none of the declared actions"},
           {"1 input ping first\n", "hand.log:1: 'first' is not program-first"},
           {"0 output pong\n2 input ping\n1 output pong\n", "hand.log:3: '1' is earlier"},
           {"1 verdict pass\n2 input ping\n", "hand.log:2: nothing can happen after"},
           {"fault soon\n", "hand.log:1: 'soon' is not a time"},
           {std::string("1\0 ", 3), "hand.log:1: a log is text"},
           {std::string(2 << 20, 'x'), "hand.log:1: a line can have 1 MiB"},
           {"", "hand.log: this is no log"}}) {
    EXPECT_EQ(Judged(log).substr(0, error.size()), error);
  }
}

// A stored shard has a digest of them, and merges only with shards that have the same.
TEST(Prepare, KeepsTheOrderOfTheFiles) {
  Write("plant.xml", R"(<sspaceex version="0.2" math="SpaceEx">
      <component id="plant">
        <param name="x" type="real" dynamics="any"/><param name="pong" type="label"/>
        <location id="1" name="on"><flow>x' == 1</flow></location>
        <transition source="1" target="1"><label>pong</label></transition>
      </component></sspaceex>)");
  Write("plant.cfg", "system = plant\ninitially = \"x == 0\"\n");
  const std::string path = Write("plant.toml", R"(model = 'plant.xml'
      unit = '1s'
      sut.command = ['true']
      fmu = [{ file = 'room.fmu' }]
      output = [{ channel = 'pong' }])");
  absl::StatusOr<spec::Spec> spec = spec::ReadSpec(path);
  ASSERT_TRUE(spec.ok()) << spec.status();
  const auto setup = Prepare(*std::move(spec));
  ASSERT_TRUE(setup.ok()) << setup.status();
  std::string names;
  for (const std::string& file : setup->files) names += file.substr(file.rfind('/'));
  EXPECT_EQ(names, "/plant.toml/plant.xml/room.fmu/plant.cfg");
}

}  // namespace
}  // namespace lockstep::run
