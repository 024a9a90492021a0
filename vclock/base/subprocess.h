// Runs a command with a real-time limit and collects what it did, for tests, benchmarks and SPIN.
// The command gets a session of its own and default signal handling, so it starts the same way
// under Bazel as from a terminal, and a command that hangs can be ended with all its children.
// Unlike spawn.h it forks, so that any code of the caller's can run in the child.
#ifndef VCLOCK_BASE_SUBPROCESS_H_
#define VCLOCK_BASE_SUBPROCESS_H_

#include <sys/types.h>

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "vclock/base/descriptor.h"
#include "vclock/base/wording.h"

namespace lockstep::subprocess {

using vclock::Words;
using vclock::operator+;

struct Options {
  std::string input;      // All of standard input.
  std::string directory;  // The working directory; empty for ours.
  Words environment;      // NAME=VALUE entries to add to ours.
  double limit_seconds = 60;
  std::function<void()> before_exec;  // Runs in the child, last of all.
};

struct Completed {
  int exit_code = -1;  // 128 + N for signal N; -1 if it ran into the limit.
  std::string out;
  std::string err;
  double real_seconds = 0;
};

std::ostream& operator<<(std::ostream& stream, const Completed& outcome);

class Process {
 public:
  explicit Process(const Words& command, const Options& options = {});
  ~Process();  // Kills what is left of the session.

  pid_t pid() const { return pid_; }

  // What it has written so far.
  std::string Out() const;
  std::string Err() const;

  // Polls until the condition holds. False if the command ends or reaches its limit before that.
  bool Await(const std::function<bool()>& condition) const;

  // Waits for the command itself to end, and kills it at the limit.
  Completed Wait();

  // The live processes of its session, also once it has ended.
  std::vector<pid_t> Session() const;

 private:
  bool EndsWithin(double seconds) const;
  double SecondsLeft() const;

  vclock::Descriptor out_;
  vclock::Descriptor err_;
  double limit_seconds_;
  double started_ = 0;
  pid_t pid_ = -1;
  vclock::Descriptor pidfd_;
};

Completed Run(const Words& command, const Options& options = {});

// The host's monotonic clock.
double RealSeconds();

// Empty if the file cannot be read.
std::string ReadFile(const std::string& path);

// The number after "NAME:" in /proc/PID/status, such as the KiB of "VmHWM".
std::optional<long> StatusField(pid_t pid, const std::string& name);

}  // namespace lockstep::subprocess

#endif  // VCLOCK_BASE_SUBPROCESS_H_
