#include "vclock/base/pid_namespace.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/ending.h"
#include "vclock/base/relay.h"

namespace lockstep::vclock {
namespace {

int line_to_init = -1;
int outer_proc = -1;  // The /proc that ours hides.

using Capabilities = std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3>;

void Exchange(long call, Capabilities& capabilities) {
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
  syscall(call, &header, capabilities.data());
}

// A user namespace would take away any privilege, such as root's to change its user.
bool HasNothingToLose() {
  Capabilities ours{};
  Exchange(SYS_capget, ours);
  return geteuid() != 0 && (ours[0].permitted | ours[1].permitted) == 0;
}

bool WriteSetting(const char* path, const std::string& text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  return file.valid() && write(file.get(), text.data(), text.size()) == std::ssize(text);
}

bool WriteNextPid(int pid) {
  return WriteSetting("/proc/sys/kernel/ns_last_pid", absl::StrCat(pid - 1));
}

// Other mounts keep their propagation, so that a program's own reach as far as they would.
bool MountOwnProc() {
  return mount(nullptr, "/proc", nullptr, MS_SLAVE | MS_REC, nullptr) == 0 &&
         mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0;
}

bool MakeLine(std::array<Descriptor, 2>& ends) {
  std::array<int, 2> made = {-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, made.data());
  ends = {Descriptor(made[0]), Descriptor(made[1])};
  return ends[0].valid();
}

// Is called in the init, and returns in its child. The stand-in hears 0 or an errno.
void ForkFromInit(int line_to_stand_in, bool prepared) {
  const sighandler_t on_child = std::signal(SIGCHLD, SIG_DFL);
  std::array<Descriptor, 2> line;
  prepared = prepared && MountOwnProc() && WriteNextPid(kPidOfCaller) && MakeLine(line);
  const int child = prepared ? fork() : -1;
  if (child == 0) {
    std::signal(SIGCHLD, on_child);
    line_to_init = fcntl(line[0].get(), F_DUPFD_CLOEXEC, 0);
    return;
  }
  SendNumber(line_to_stand_in, child < 0 ? errno : 0);
  if (child < 0) _exit(0);
  prctl(PR_SET_NAME, kInitName);
  BeInit(child, line_to_stand_in, line[1].get(), WriteNextPid);
}

absl::Status NoNamespace(int error) {
  return absl::UnavailableError(absl::StrCat("cannot make a pid namespace: ", strerror(error)));
}

}  // namespace

bool MapOwnUser(uid_t user, gid_t group) {
  return WriteSetting("/proc/self/setgroups", "deny") &&
         WriteSetting("/proc/self/uid_map", absl::StrCat(user, " ", user, " 1")) &&
         WriteSetting("/proc/self/gid_map", absl::StrCat(group, " ", group, " 1"));
}

absl::Status EnterPidNamespace() {
  const Descriptor proc(open("/proc", O_PATH | O_CLOEXEC));
  std::array<Descriptor, 2> line;
  if (!proc.valid() || !MakeLine(line)) return NoNamespace(errno);
  sigset_t all;
  sigset_t ours;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &ours);
  const absl::Cleanup unblock = [&] { sigprocmask(SIG_SETMASK, &ours, nullptr); };

  // Unlike unshare, this leaves us as we were if a later step is refused.
  const bool as_user = HasNothingToLose();
  const uid_t user = geteuid();
  const gid_t group = getegid();
  const int flags = CLONE_NEWPID | CLONE_NEWNS | (as_user ? CLONE_NEWUSER : 0) | SIGCHLD;
  const int init = static_cast<int>(syscall(SYS_clone, flags, 0, 0, 0, 0));
  if (init < 0) return NoNamespace(errno);
  if (init > 0) {
    line[1] = {};
    const int error = ReceiveNumber(line[0].get()).value_or(ESRCH);
    if (error == 0) StandIn(init, line[0].get());
    waitpid(init, nullptr, 0);
    return NoNamespace(error);
  }
  ForkFromInit(line[1].get(), !as_user || MapOwnUser(user, group));
  if (Capabilities none{}; as_user) Exchange(SYS_capset, none);
  outer_proc = fcntl(proc.get(), F_DUPFD_CLOEXEC, 0);
  TakeOverEnding();
  return absl::OkStatus();
}

// Only the init has kept the right to do it.
void SetNextPid(int pid) {
  if (line_to_init >= 0 && SendNumber(line_to_init, pid)) ReceiveNumber(line_to_init);
}

// A pidfd's entry in a /proc gives the id that this /proc has for the process.
int OuterPid(int pid) {
  if (outer_proc < 0) return pid;
  const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  const std::string path = absl::StrCat("self/fdinfo/", process.get());
  const Descriptor entry(openat(outer_proc, path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 512> text{};
  std::ignore = read(entry.get(), text.data(), text.size() - 1);
  const char* field = std::strstr(text.data(), "\nPid:");
  return field == nullptr ? pid : std::stoi(std::strchr(field, ':') + 1);
}

}  // namespace lockstep::vclock
