#include "vclock/base/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "vclock/base/command.h"
#include "vclock/base/ending.h"
#include "vclock/base/files.h"
#include "vclock/base/scratch.h"

namespace lockstep::subprocess {
namespace {

using vclock::Descriptor;

// Without processes or descriptors, no test or benchmark can go on.
int Must(int result, const char* call) {
  if (result < 0) {
    std::perror(call);
    std::abort();
  }
  return result;
}

// Unlike a pipe, a file never makes the command wait for us.
Descriptor MemoryFile(const std::string& contents = "") {
  const int fd = Must(memfd_create("subprocess", MFD_CLOEXEC), "memfd_create");
  Must(static_cast<int>(pwrite(fd, contents.data(), contents.size(), 0)), "pwrite");
  Must(fcntl(fd, F_SETFL, O_APPEND), "fcntl");
  return Descriptor(fd);
}

std::string Contents(const Descriptor& file) {
  return ReadFile("/proc/self/fd/" + std::to_string(file.get()));
}

[[noreturn]] void Become(const Words& command, Options options) {
  vclock::ResetSignals();
  for (std::string& entry : options.environment) putenv(entry.data());
  if (!options.directory.empty()) Must(chdir(options.directory.c_str()), "chdir");
  if (options.before_exec) options.before_exec();
  execvp(command[0].c_str(), vclock::Pointers(command).data());
  std::perror(command[0].c_str());
  _exit(127);
}

// Neither a zombie, nor being reaped, nor gone.
bool IsAlive(pid_t pid) {
  const std::string stat = ReadFile("/proc/" + std::to_string(pid) + "/stat");
  const size_t name_end = stat.rfind(')');
  return name_end != std::string::npos && stat[name_end + 2] != 'Z' && stat[name_end + 2] != 'X';
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Completed& outcome) {
  if (outcome.exit_code < 0) {
    stream << "killed at the real-time limit";
  } else {
    stream << "exit code " << outcome.exit_code;
  }
  return stream << " after " << outcome.real_seconds << " s\n--- standard output\n"
                << outcome.out << "--- standard error\n"
                << outcome.err;
}

Process::Process(const Words& command, const Options& options)
    : out_(MemoryFile()), err_(MemoryFile()), limit_seconds_(options.limit_seconds) {
  const Descriptor input = MemoryFile(options.input);
  started_ = RealSeconds();
  pid_ = Must(fork(), "fork");
  if (pid_ == 0) {
    setsid();
    dup2(input.get(), STDIN_FILENO);
    dup2(out_.get(), STDOUT_FILENO);
    dup2(err_.get(), STDERR_FILENO);
    Become(command, options);
  }
  pidfd_ = Descriptor(Must(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)), "pidfd_open"));
}

// The command is reaped only here, so that its pid, which names the session, cannot be reused.
Process::~Process() {
  kill(pid_, SIGKILL);
  for (const pid_t member : Session()) kill(member, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Process::Out() const { return Contents(out_); }
std::string Process::Err() const { return Contents(err_); }

bool Process::Await(const std::function<bool()>& condition) const {
  while (!condition()) {
    if (EndsWithin(0.002) || SecondsLeft() <= 0) return condition();
  }
  return true;
}

Completed Process::Wait() {
  const bool in_time = EndsWithin(SecondsLeft());
  Completed outcome{.real_seconds = RealSeconds() - started_};
  if (!in_time) kill(pid_, SIGKILL);
  siginfo_t ending;
  Must(waitid(P_PID, pid_, &ending, WEXITED | WNOWAIT), "waitid");
  if (in_time) outcome.exit_code = ending.si_status + (ending.si_code == CLD_EXITED ? 0 : 128);
  outcome.out = Out();
  outcome.err = Err();
  return outcome;
}

std::vector<pid_t> Process::Session() const {
  std::vector<pid_t> members;
  const Descriptor processes(open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  vclock::ForEachEntry(processes.get(), [&](const char* name) {
    const pid_t pid = std::atoi(name);
    if (pid > 0 && getsid(pid) == pid_ && IsAlive(pid)) members.push_back(pid);
  });
  return members;
}

bool Process::EndsWithin(double seconds) const {
  pollfd ended{.fd = pidfd_.get(), .events = POLLIN};
  return poll(&ended, 1, std::max(0, static_cast<int>(seconds * 1000))) == 1;
}

double Process::SecondsLeft() const { return started_ + limit_seconds_ - RealSeconds(); }

Completed Run(const Words& command, const Options& options) {
  return Process(command, options).Wait();
}

double RealSeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string ReadFile(const std::string& path) {
  return vclock::ReadStart(path, SIZE_MAX).value_or("");
}

std::optional<long> StatusField(pid_t pid, const std::string& name) {
  const std::string status = ReadFile("/proc/" + std::to_string(pid) + "/status");
  const size_t at = status.find("\n" + name + ":");
  if (at == std::string::npos) return std::nullopt;
  return std::atol(&status[at + name.size() + 2]);
}

}  // namespace lockstep::subprocess
