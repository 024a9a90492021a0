// The participant's view, with real programs. This is also how the daemon runs under sanitizers.
#include "vclock/world/world.h"

#include <fcntl.h>
#include <sys/wait.h>

#include "gtest/gtest.h"
#include "vclock/base/system.h"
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

}  // namespace
}  // namespace lockstep::vclock
