// lockstep-fmu hosts the FMUs of one run, so that their code, and libzip, stay out of the tester.
// It is two processes. The child unpacks and runs the FMUs. The parent runs none of their code, and
// so can always end the child and remove the folder, however the child or the tester fares.
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "tester/adapter/fmi/host/master.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/streams.h"

namespace lockstep::fmi {
namespace {

namespace fs = std::filesystem;

// For the FMUs to end in good order, once the tester has gone.
constexpr int kShutdownMilliseconds = 2000;

template <typename Message>
std::optional<Message> Receive() {
  std::string bytes;
  while (!IsWhole(bytes)) {
    if (vclock::ReadSome(kSocketDescriptor, bytes) <= 0) return std::nullopt;
  }
  return Decode<Message>(bytes);
}

Ready ReadyOf(const std::vector<Unpacked>& fmus, const absl::Status& loaded) {
  Ready ready = {std::string(loaded.message())};
  for (const Unpacked& fmu : fmus) {
    ready.steppings.push_back(fmu.stepping);
    if (fmu.remark.empty()) continue;
    ready.notes.push_back("the FMU " + fmu.spec.name + " " + fmu.remark +
                          ", so its events come up to " +
                          vclock::FormatDuration(fmu.stepping.width) + " late");
  }
  return ready;
}

// It skips the libraries' exit handlers, and after a failure calls no FMU again.
[[noreturn]] void Simulate(const fs::path& folder, Heartbeat& heartbeat) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const std::optional<HostSetup> setup = Receive<HostSetup>();
  if (!setup) _exit(0);
  std::vector<Unpacked> fmus;
  absl::StatusOr<std::unique_ptr<Master>> master = Load(*setup, folder, heartbeat, fmus);
  vclock::SendAll(kSocketDescriptor, Encode(ReadyOf(fmus, master.status())));
  if (!master.ok()) _exit(0);
  while (const std::optional<Request> request = Receive<Request>()) {
    const Reply reply = (*master)->Serve(*request);
    if (!vclock::SendAll(kSocketDescriptor, Encode(reply)) || reply.failure) _exit(0);
  }
  master->reset();
  std::fflush(nullptr);
  _exit(0);
}

void Supervise(int child, Heartbeat& heartbeat) {
  std::array<pollfd, 2> ends = {{{static_cast<int>(syscall(SYS_pidfd_open, child, 0)), POLLIN},
                                 {kSocketDescriptor, POLLRDHUP}}};
  TEMP_FAILURE_RETRY(poll(ends.data(), ends.size(), -1));
  if (!heartbeat.abandoned) poll(ends.data(), 1, kShutdownMilliseconds);
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  heartbeat.wait_status = status;
}

int Main(int count, char** words) {
  void* shared =
      mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, kHeartbeatDescriptor, 0);
  if (shared == MAP_FAILED || count != 2) {
    std::fputs("lockstep-fmu is started by lockstep, for a spec that has an [[fmu]].\n", stderr);
    return 2;
  }
  Heartbeat& heartbeat = *static_cast<Heartbeat*>(shared);
  close(kHeartbeatDescriptor);
  fcntl(kSocketDescriptor, F_SETFD, FD_CLOEXEC);

  // Only the tester's end ends this process.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  std::signal(SIGCHLD, SIG_DFL);

  const fs::path folder = words[1];
  const int child = fork();
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_UNBLOCK, &all, nullptr);
    heartbeat.pid = getpid();
    Simulate(folder, heartbeat);
  }
  if (child < 0) std::perror("cannot start a process");
  if (child > 0) Supervise(child, heartbeat);
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  // Something that an FMU has forked may still hold the socket.
  shutdown(kSocketDescriptor, SHUT_RDWR);
  return 0;
}

}  // namespace
}  // namespace lockstep::fmi

int main(int count, char** words) { return lockstep::fmi::Main(count, words); }
