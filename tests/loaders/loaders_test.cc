// A program joins the world whatever its dynamic loader calls before it reaches the shim.
#include <elf.h>
#include <sys/syscall.h>

#include <cstring>
#include <span>

#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

std::string SystemLoader() { return ReadFile("/lib64/ld-linux-x86-64.so.2"); }

// The system's loader, made to yield first, by code in the padding after its own.
std::string LoaderOfTheFuture() {
  std::string file = SystemLoader();
  auto* header = reinterpret_cast<Elf64_Ehdr*>(file.data());
  for (Elf64_Phdr& segment :
       std::span(reinterpret_cast<Elf64_Phdr*>(file.data() + header->e_phoff), header->e_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    // mov $number, %eax; syscall; jmp entry
    std::array<uint8_t, 12> code = {0xb8, SYS_sched_yield, 0, 0, 0, 0x0f, 0x05, 0xe9};
    const uint64_t address = segment.p_vaddr + segment.p_filesz;
    const auto distance = static_cast<int32_t>(header->e_entry - address - code.size());
    std::memcpy(&code[8], &distance, sizeof distance);
    std::memcpy(file.data() + segment.p_offset + segment.p_filesz, code.data(), code.size());
    header->e_entry = address;
    segment.p_memsz = segment.p_filesz += code.size();
  }
  return file;
}

class Loader : public testing::Test {
 protected:
  void Use(const std::string& loader) const { folder_.Write("ld-linux-test.so", loader, 0755); }

  Completed Run(const Words& command, const Words& environment = {}) const {
    return Execute(InWorld(command, {"--seed", "1"}),
                   {.directory = folder_.path(), .environment = environment});
  }

  Completed RunScript(const std::string& script) const {
    return Run({"bash", "-c", script, guest_});
  }

  // Twice, for the random numbers.
  void CheckJoins(const std::function<Completed()>& run) const {
    const Completed outcome = run();
    ASSERT_TRUE(ExitedWith(outcome, 0));
    ASSERT_EQ(Lines(outcome.out).size(), 2U) << outcome;
    EXPECT_EQ(Lines(outcome.out)[0], "guest slept 3600 s");
    EXPECT_TRUE(Printed(run(), outcome.out));
  }

  const Scratch folder_;
  const std::string guest_ = DataPath("tests/loaders/guest");
  const std::string early_ = DataPath("tests/loaders/libearly.so");
};

TEST_F(Loader, WithANewCallRunsTheCommand) {
  Use(LoaderOfTheFuture());
  CheckJoins([&] { return Run({guest_}); });
}

TEST_F(Loader, WithANewCallRunsTheCommandsChildren) {
  Use(LoaderOfTheFuture());
  CheckJoins([&] { return RunScript("$0 >/dev/null && $0; exit"); });
  CheckJoins([&] { return RunScript("exec $0"); });
}

TEST_F(Loader, ThatPassesItsTrialIsLeftToTheKernel) {
  Use(SystemLoader());
  const Completed outcome = RunScript("$0 >/dev/null & sleep 1; basename $(readlink /proc/$!/exe)");
  EXPECT_TRUE(Printed(outcome, "guest\n"));
}

TEST_F(Loader, OnTrialDoesNotRunTheProgramOrMoveTheClock) {
  Use(SystemLoader());
  CheckJoins([&] { return RunScript("sleep 1h 1s & $0; kill $!"); });
}

TEST_F(Loader, OnTrialMayBeStopped) {
  const std::string script =
      "set -m; for i in {1..100}; do LD_NOVELTY=$i sleep 1 & for ((k = i; k; --k)); do :; done; "
      "/bin/kill -STOP -- -$!; sleep 5; kill -CONT $!; wait -f $!; done 2>/dev/null; echo done";
  EXPECT_TRUE(Printed(RunScript(script), "done\n"));
}

TEST_F(Loader, MayStartAnAuditor) {
  Use(SystemLoader());
  CheckJoins([&] { return RunScript("LD_AUDIT=" + early_ + " $0; exit"); });
}

TEST_F(Loader, MayRunALibrarysCodeFirst) {
  const std::string guest = DataPath("tests/loaders/with_library/guest");
  CheckJoins([&] { return Run({guest}); });
  CheckJoins([&] { return RunScript(guest + "; exit"); });
}

}  // namespace
}  // namespace lockstep::tests
