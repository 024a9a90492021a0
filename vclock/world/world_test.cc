// The participant's view, with real programs. This is also how the daemon runs under sanitizers.
#include "vclock/world/world.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <deque>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/scratch.h"
#include "vclock/base/streams.h"
#include "vclock/daemon/shared_memory.h"
#include "vclock/world/family.h"
#include "vclock/world/status.h"

namespace lockstep::vclock {
namespace {

using namespace std::chrono_literals;

class WorldTest : public testing::Test {
 protected:
  void Start(const std::string& script) {
    std::array<int, 2> input{};
    std::array<int, 2> output{};
    ASSERT_EQ(pipe2(input.data(), O_CLOEXEC), 0);
    ASSERT_EQ(pipe2(output.data(), O_CLOEXEC), 0);
    const Descriptor their_input(input[0]);
    const Descriptor their_output(output[1]);
    input_ = Descriptor(input[1]);
    output_ = Descriptor(output[0]);
    options_.library_folder = *FindLibraryFolder();
    auto world = World::Start(
        {.arguments = {"bash", "-c", script}, .stdio = {input[0], output[1], 2}}, options_);
    ASSERT_TRUE(world.ok()) << world.status();
    world_ = *std::move(world);
  }

  Wake WaitUntil(Duration deadline) {
    pollfd readable{output_.get(), POLLIN};
    return world_->WaitUntil(Instant(deadline), {&readable, 1});
  }

  std::string Output() {
    std::string text(100, '\0');
    text.resize(read(output_.get(), text.data(), text.size()));
    return text;
  }

  void Send(const std::string& text) {
    ASSERT_EQ(write(input_.get(), text.data(), text.size()), text.size());
  }

  WorldOptions options_;
  Descriptor input_;
  Descriptor output_;
  std::unique_ptr<World> world_;
};

TEST_F(WorldTest, AnOutputIsStampedExactly) {
  Start("sleep 3600.000000001; echo a; read -t 5; echo b; read -t 9999");
  EXPECT_EQ(WaitUntil(10h), Wake::kReady);
  EXPECT_EQ(world_->Now(), Instant(1h + 1ns));
  EXPECT_EQ(Output(), "a\n");
  EXPECT_EQ(WaitUntil(10h), Wake::kReady);
  EXPECT_EQ(world_->Now(), Instant(1h + 5s + 1ns));
}

TEST_F(WorldTest, TheParticipantGoesFirstAtATie) {
  Start("sleep 5; read -t 0 && echo input || echo timeout; sleep 1");
  EXPECT_EQ(WaitUntil(5s), Wake::kDone);
  Send("input\n");
  EXPECT_EQ(world_->Settle(), Wake::kDone);
  EXPECT_EQ(Output(), "input\n");
}

TEST_F(WorldTest, SettlingLetsTheProgramGoFirst) {
  Start("sleep 5; read -t 0 && echo input || echo timeout; sleep 1");
  EXPECT_EQ(WaitUntil(5s), Wake::kDone);
  EXPECT_EQ(world_->Settle(), Wake::kDone);
  EXPECT_EQ(world_->Now(), Instant(5s));
  EXPECT_EQ(Output(), "timeout\n");
}

TEST_F(WorldTest, NobodyRunsWhileTheParticipantIsOutsideAWait) {
  Start("read word; echo $word; sleep 1");
  EXPECT_EQ(world_->Settle(), Wake::kDone);
  Send("hello\n");
  pollfd answer{output_.get(), POLLIN};
  EXPECT_EQ(TEMP_FAILURE_RETRY(poll(&answer, 1, 100)), 0);
  EXPECT_EQ(WaitUntil(1h), Wake::kReady);
  EXPECT_EQ(world_->Now(), kWorldStart);
}

TEST_F(WorldTest, TheClockStopsAtTheCommandsExit) {
  options_.seed = 1;
  Start("sleep 100 & timeout 7 sleep 8; head -c 100000 /dev/urandom >/dev/null; exit 3");
  EXPECT_EQ(world_->WaitUntil(kNever, {}), Wake::kExited);
  EXPECT_EQ(world_->Now(), Instant(7s));
  EXPECT_EQ(world_->wait_status(), W_EXITCODE(3, 0));
  world_.reset();
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_F(WorldTest, ABusyProgramIsNamedAndTakesNoTime) {
  options_.stop_when_busy = true;
  options_.busy_limit = 20ms;
  Start("sleep 1; while :; do :; done");
  EXPECT_EQ(WaitUntil(1h), Wake::kBusy);
  EXPECT_EQ(world_->Now(), Instant(1s));
  EXPECT_TRUE(world_->busy_thread().starts_with("bash (thread "));
}

TEST_F(WorldTest, AFailedCheckOnTheShortcutsEndsTheWaitAndNamesTheThread) {
  options_.check_shortcuts = true;
  Start("echo $$; exec sleep 90");
  ASSERT_EQ(WaitUntil(1s), Wake::kReady);
  const int pid = std::stoi(Output());
  ASSERT_EQ(WaitUntil(1s), Wake::kDone);
  ASSERT_TRUE(world_->failure().ok());

  // The daemon does not hear of a signal from outside the world.
  siginfo_t stopped;
  ASSERT_EQ(kill(pid, SIGSTOP), 0);
  ASSERT_EQ(waitid(P_PID, pid, &stopped, WSTOPPED), 0);
  EXPECT_EQ(WaitUntil(1h), Wake::kInterrupted);
  EXPECT_EQ(world_->Now(), Instant(1s));
  EXPECT_TRUE(absl::StrContains(world_->failure().message(), "at 1s, sleep (thread "))
      << world_->failure();
}

TEST_F(WorldTest, StatusShowsWhoWaits) {
  Start("exec sleep 90");
  EXPECT_EQ(WaitUntil(30s), Wake::kDone);
  const absl::StatusOr<std::string> status = DescribeWorld(getpid());
  ASSERT_TRUE(status.ok());
  EXPECT_NE(status->find("clock_nanosleep              1m30s (in 1m)"), std::string::npos)
      << *status;
}

TEST_F(WorldTest, TheHostClockHasTheSameInterface) {
  options_.clock = ClockKind::kHost;
  Start("read word; sleep 0.02; echo $word; exit 4");
  EXPECT_EQ(WaitUntil(10ms), Wake::kDone);
  Send("hello\n");
  EXPECT_EQ(WaitUntil(1h), Wake::kReady);
  EXPECT_GE(world_->Now(), Instant(30ms));
  EXPECT_EQ(Output(), "hello\n");
  EXPECT_EQ(world_->WaitUntil(kNever, {}), Wake::kExited);
  EXPECT_EQ(world_->wait_status(), W_EXITCODE(4, 0));
}

TEST_F(WorldTest, OnTheHostClockTheFirstSettleWaitsOutTheStart) {
  options_.clock = ClockKind::kHost;
  Start("for ((i = 0; i < 20000; ++i)); do :; done; echo started; read");
  EXPECT_EQ(world_->Settle(), Wake::kDone);
  EXPECT_EQ(WaitUntil(0s), Wake::kReady);
}

// A world with no main command, whose commands all print into one pipe.
class SpawnTest : public testing::TestWithParam<ClockKind> {
 protected:
  SpawnTest() {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), 0);
    output_ = Descriptor(ends[0]);
    their_output_ = Descriptor(ends[1]);
    Create();
  }

  void Create() {
    world_.reset();
    world_ = World::Create({.clock = GetParam(),
                            .start = absl::UnixEpoch(),
                            .seed = 1,
                            .library_folder = *FindLibraryFolder(),
                            .stop_at_crash = true})
                 .value();
  }

  CommandId Spawn(const std::string& script, NodeClock clock = {}, int input = STDIN_FILENO) {
    const Command command = {.arguments = {"bash", "-c", script},
                             .stdio = {input, their_output_.get(), STDERR_FILENO}};
    return world_->Spawn(command, clock).value();
  }

  std::vector<CommandExit> AwaitExits() {
    EXPECT_EQ(world_->WaitUntil(kNever, {}), Wake::kExited);
    return world_->TakeExits();
  }

  std::string Output() {
    std::string text(1000, '\0');
    text.resize(std::max<ssize_t>(read(output_.get(), text.data(), text.size()), 0));
    return text;
  }

  Descriptor output_;
  Descriptor their_output_;
  std::unique_ptr<World> world_;
};
INSTANTIATE_TEST_SUITE_P(, SpawnTest, testing::Values(ClockKind::kVirtual, ClockKind::kHost));

using VirtualSpawnTest = SpawnTest;
INSTANTIATE_TEST_SUITE_P(, VirtualSpawnTest, testing::Values(ClockKind::kVirtual));

TEST_P(SpawnTest, OneCommandIsKilledAndStartedAgainWhileAnotherGoesOn) {
  const CommandId bystander = Spawn("exec sleep 1000");
  const CommandId first = Spawn("exec sleep 1000");
  EXPECT_EQ(world_->WaitUntil(world_->Now() + 10ms, {}), Wake::kDone);
  world_->Signal(SIGKILL, first);
  std::vector<CommandExit> exits = AwaitExits();
  ASSERT_EQ(exits.size(), 1);
  EXPECT_EQ(exits[0].command, first);
  EXPECT_EQ(exits[0].wait_status, SIGKILL);

  const Instant spawned = world_->Now();
  const CommandId second = Spawn("echo again; exit 3", {.boot = 30ms});
  world_->Signal(SIGKILL, second);  // It has yet to boot.
  exits = AwaitExits();
  ASSERT_EQ(exits.size(), 1);
  EXPECT_EQ(exits[0].command, second);
  EXPECT_GE(world_->Now(), spawned + 30ms);
  EXPECT_EQ(Output(), "again\n");
  EXPECT_EQ(world_->wait_status(second), W_EXITCODE(3, 0));
  EXPECT_FALSE(world_->wait_status(bystander));
  world_.reset();
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_P(SpawnTest, AProgramThatIsGoneByItsBootEndsWithTheReason) {
  const ScratchFolder folder = MakeScratchFolder().value();
  const std::string path = folder->path() + "/program";
  EXPECT_TRUE(absl::IsNotFound(world_->Spawn({.arguments = {path}}).status()));
  ASSERT_EQ(symlink("/bin/true", path.c_str()), 0);
  ASSERT_TRUE(world_->Spawn({.arguments = {path}}, {.boot = 1ms}).ok());
  unlink(path.c_str());
  const std::vector<CommandExit> exits = AwaitExits();
  ASSERT_EQ(exits.size(), 1);
  EXPECT_TRUE(absl::IsNotFound(exits[0].launch_error)) << exits[0].launch_error;
}

TEST_P(VirtualSpawnTest, EachCommandHasItsOwnClockFromItsBoot) {
  EXPECT_EQ(world_->WaitUntil(Instant(100s), {}), Wake::kDone);
  Spawn("sleep 10; date +%s", {.drift = 250'000'000, .offset = 1000s, .boot = 5s});
  Spawn("sleep 20; date +%s");
  EXPECT_EQ(AwaitExits().size(), 1);
  EXPECT_EQ(world_->Now(), Instant(113s));
  EXPECT_EQ(AwaitExits().size(), 1);
  EXPECT_EQ(Output(), "1115\n120\n");
}

TEST_P(VirtualSpawnTest, ASignalThatGoesFirstAtTheBootIsLost) {
  const CommandId command = Spawn("exit 3", {.boot = 1s});
  EXPECT_EQ(world_->WaitUntil(Instant(1s), {}), Wake::kDone);
  world_->Signal(SIGUSR1, command);
  AwaitExits();
  EXPECT_EQ(world_->wait_status(command), W_EXITCODE(3, 0));
}

// Of the world that this process runs.
int SlotsInUse() {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (!read_symlink(entry).native().starts_with(absl::StrCat("/memfd:", kPageName))) continue;
    return SharedMemory::Open(entry.path()).value().page().threads;
  }
  return kMaxThreads;
}

TEST_P(VirtualSpawnTest, EndedThreadsDoNotPileUp) {
  StreamEnds input = PipeToChild().value();
  const std::string program =
      absl::StrCat("import sys, threading\nsys.stdin.read()\nfor _ in range(", kMaxThreads / 4,
                   "): t = threading.Thread(); t.start(); t.join()\nprint()");
  Spawn("exec python3 -uc '" + program + "'", {}, input.theirs.get());
  EXPECT_EQ(world_->Settle(), Wake::kDone);
  input.ours = {};
  pollfd done{output_.get(), POLLIN};
  ASSERT_EQ(world_->WaitUntil(kNever, {&done, 1}), Wake::kReady);
  EXPECT_LT(SlotsInUse(), 100);
}

TEST(Family, RefusesACommandForWhichThereIsNoSlot) {
  const SharedMemory memory = SharedMemory::Create().value();
  Family family(true, &memory.page());
  memory.page().threads = kMaxThreads;
  EXPECT_TRUE(absl::IsResourceExhausted(family.Add("node", false).status()));
}

TEST_P(VirtualSpawnTest, RandomNumbersFollowTheSeedAndTheId) {
  const auto draw = [&] {
    Spawn("od -An -N8 -tx8 /dev/urandom");
    AwaitExits();
    return Output();
  };
  const std::array first = {draw(), draw()};
  EXPECT_NE(first[0], first[1]);
  Create();
  EXPECT_EQ((std::array{draw(), draw()}), first);
}

TEST_P(VirtualSpawnTest, ACrashIsThatOfTheCommandAboveIt) {
  for (int i = 1; i <= 2; ++i) {
    Spawn(absl::StrCat("exec 2>&-; sleep ", i, "; sh -c 'kill -SEGV $$'; sleep 99"));
  }
  for (const CommandId command : {0, 1}) {
    ASSERT_EQ(world_->WaitUntil(kNever, {}), Wake::kCrashed);
    EXPECT_EQ(world_->crash().command, command);
    EXPECT_EQ(Describe(world_->crash()), "process sh crashed with SIGSEGV (Segmentation fault)");
  }
}

// A wire that gives back what is written to it, after a delay.
class Loopback : public Device {
 public:
  explicit Loopback(Duration delay) : delay_(delay) {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
    own_end_ = Descriptor(ends[0]);
    programs_end_ = Descriptor(ends[1]);
  }

  std::vector<int> descriptors() const override { return {own_end_.get()}; }

  bool Read(size_t /*position*/, Instant now) override {
    char byte = 0;
    if (recv(own_end_.get(), &byte, 1, MSG_DONTWAIT) == 1) held_.emplace_back(now + delay_, byte);
    return false;
  }

  Instant next() const override { return held_.empty() ? kNever : held_.front().first; }

  // The end of a line is worth the participant's notice.
  bool Step(Instant /*now*/) override {
    const char byte = held_.front().second;
    held_.pop_front();
    EXPECT_EQ(write(own_end_.get(), &byte, 1), 1);
    return byte == '\n';
  }

  int programs_end() const { return programs_end_.get(); }

 private:
  Duration delay_;
  Descriptor own_end_;
  Descriptor programs_end_;
  std::deque<std::pair<Instant, char>> held_;
};

TEST_P(SpawnTest, ADeviceActsInTheWorldsTime) {
  Loopback wire(20ms);
  world_->Attach(wire);
  Spawn("echo ping >&0; read word; echo $word", {}, wire.programs_end());
  EXPECT_EQ(world_->WaitUntil(kNever, {}), Wake::kReady);
  EXPECT_GE(world_->Now(), Instant(20ms));
  AwaitExits();
  EXPECT_EQ(Output(), "ping\n");
  world_.reset();
}

// The command would jump alone from one short wait to the next, were it not for the device.
TEST_P(VirtualSpawnTest, ADevicesInstantIsADeadlineAfterTheParticipantsAndThePrograms) {
  Loopback wire(1h);
  world_->Attach(wire);
  Spawn("echo >&0; n=0; until read -t 600; do ((++n)); done; echo $n", {}, wire.programs_end());
  EXPECT_EQ(world_->WaitUntil(Instant(1h), {}), Wake::kDone);
  EXPECT_EQ(wire.next(), Instant(1h));
  EXPECT_EQ(world_->Settle(), Wake::kReady);
  EXPECT_EQ(world_->Settle(), Wake::kExited);
  EXPECT_EQ(world_->Now(), Instant(1h));
  EXPECT_EQ(Output(), "6\n");
  world_.reset();
}

}  // namespace
}  // namespace lockstep::vclock
