// With one seed every run is the same, byte for byte, on a quiet CPU and on a busy one. Other seeds
// give other runs. Each program prints in the order in which its threads ran, and ends with "done".
// LOCKSTEP_REPEATS sets the number of runs.
#include <netinet/in.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

std::string Source(const std::string& name) { return DataPath("tests/repeat/programs/" + name); }

int Repeats() {
  const char* wanted = std::getenv("LOCKSTEP_REPEATS");
  return wanted != nullptr ? std::max(2, std::stoi(wanted)) : 4;
}

bool IsFree(int port) {
  const vclock::Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  return bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// The first of ten, below those that the kernel hands out.
std::string FreePorts() {
  for (int block = getpid(); block < getpid() + 500; ++block) {
    const int first = 24'000 + (block % 500 * 10);
    int free = 0;
    while (free < 10 && IsFree(first + free)) ++free;
    if (free == 10) return std::to_string(first);
  }
  return "none";
}

// The whole of two runs would bury the place where they part.
testing::AssertionResult Same(const std::string& first, const std::string& other) {
  if (first == other) return testing::AssertionSuccess();
  const Words ours = Lines(first);
  const Words theirs = Lines(other);
  const auto [our, their] = std::ranges::mismatch(ours, theirs);
  return testing::AssertionFailure()
         << "line " << our - ours.begin() + 1 << " was\n  " << (our == ours.end() ? "" : *our)
         << "\nand is now\n  " << (their == theirs.end() ? "" : *their);
}

class Repeat : public testing::Test {
 protected:
  void Check(const Words& program) {
    const std::string first = Run(program, 1);
    for (int run = 1; run < Repeats() && !HasFailure(); ++run) {
      std::optional<Process> hog;
      if (run % 2 == 1) hog.emplace(Words{"sh", "-c", "while :; do :; done"}, OnOurCpu());
      EXPECT_TRUE(Same(first, Run(program, 1))) << "run " << run + 1 << (hog ? ", with a hog" : "");
    }
    for (int seed = 2; seed <= 5; ++seed) {
      if (HasFailure() || Run(program, seed) != first) return;
    }
    ADD_FAILURE() << "five seeds give the same run:\n" << first;
  }

  Scratch built_;

 private:
  Options OnOurCpu() const {
    const auto pin = [cpu = cpu_] {
      cpu_set_t one;
      CPU_ZERO(&one);
      CPU_SET(cpu, &one);
      sched_setaffinity(0, sizeof one, &one);
    };
    return {.directory = folder_, .limit_seconds = 120, .before_exec = pin};
  }

  std::string Run(const Words& program, int seed) const {
    std::filesystem::remove_all(folder_);
    std::filesystem::create_directory(folder_);
    const Completed outcome = Execute(
        InWorld(program, {"--seed", std::to_string(seed), "--start", "2030-01-01"}), OnOurCpu());
    EXPECT_TRUE(Says(outcome, 0, {"\ndone\n"})) << "seed " << seed;
    return outcome.out + outcome.err;
  }

  const int cpu_ = sched_getcpu();
  const std::string folder_ = built_.Path("work");
};

TEST_F(Repeat, DynamicC) { Check({DataPath("tests/repeat/threads_dynamic")}); }
TEST_F(Repeat, StaticC) { Check({DataPath("tests/repeat/threads_static")}); }
TEST_F(Repeat, MuslC) { Check({DataPath("tests/repeat/threads_musl")}); }
TEST_F(Repeat, Python) { Check({"python3", Source("threads.py")}); }
TEST_F(Repeat, Node) { Check({"node", Source("workers.js")}); }
TEST_F(Repeat, Shell) { Check({"bash", Source("jobs.sh")}); }

TEST_F(Repeat, Go) {
  CompileIn(built_, {"go", "build", "-o", "service", Source("service.go")});
  Check({built_.Path("service")});
}

TEST_F(Repeat, Java) {
  CompileIn(built_, {"javac", "-d", ".", Source("Pool.java")});
  Check({"java", "-cp", built_.path(), "Pool"});
}

TEST_F(Repeat, RedisFailsOver) { Check({"bash", Source("sentinels.sh"), FreePorts()}); }
TEST_F(Repeat, EtcdLosesItsLeader) { Check({"bash", Source("etcd.sh"), FreePorts()}); }

}  // namespace
}  // namespace lockstep::tests
