#include "tester/adapter/fmi/host_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "vclock/base/containers.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/real_time.h"
#include "vclock/base/spawn.h"
#include "vclock/base/wording.h"

namespace lockstep::fmi {
namespace {

namespace fs = std::filesystem;
using vclock::Descriptor;
using vclock::RealClock;

constexpr const char* kHostProgram = "lockstep-fmu";
constexpr auto kLook = std::chrono::milliseconds(100);
constexpr size_t kLogBytesKept = 4096;

// It is beside the shim in an install. The library brings its own shim, and needs an install too.
absl::StatusOr<std::string> FindHost(const fs::path& library_folder) {
  std::vector<fs::path> folders = {library_folder, library_folder / "../tester/adapter/fmi/host"};
  const char* path = std::getenv("PATH");
  std::error_code missing;
  const std::vector<std::string> searched = absl::StrSplit(path == nullptr ? "" : path, ':');
  for (const fs::path folder : searched) {
    const fs::path lockstep = fs::canonical(folder / "lockstep", missing);
    if (!missing) folders.push_back(lockstep.parent_path() / "../lib/lockstep");
  }
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / kHostProgram, missing)) return folder / kHostProgram;
  }
  return absl::FailedPreconditionError(
      "FMUs need lib/lockstep/lockstep-fmu, from this install or from a lockstep on the PATH");
}

// By Heartbeat::Stage.
constexpr std::array kCircumstances = {
    "",
    " as it was unpacked",
    " as it was loaded",
    " in its initialisation",
    " in a step",
    " as a variable was read or set",
    " in a rollback (rollback = false does without)",
};

}  // namespace

absl::Status HostProcess::Spawn(const std::string& program) {
  ASSIGN_OR_RETURN(folder_, vclock::MakeScratchFolder("lockstep-fmu-"));
  ASSIGN_OR_RETURN(vclock::StreamEnds socket, vclock::SocketToChild());
  ASSIGN_OR_RETURN(vclock::StreamEnds log, vclock::PipeFromChild());
  socket_ = std::move(socket.ours);
  log_pipe_ = std::move(log.ours);
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor memory(memfd_create("lockstep-fmu", MFD_CLOEXEC));
  void* shared =
      ftruncate(memory.get(), sizeof(Heartbeat)) == 0
          ? mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0)
          : MAP_FAILED;
  if (shared == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot start " + program);
  heartbeat_ = new (shared) Heartbeat();

  static_assert(kSocketDescriptor == 3 && kHeartbeatDescriptor == 4);
  const int printed = log.theirs.get();
  vclock::Command command = {
      .arguments = {program, folder_->path()},
      .stdio = {nothing.get(), printed, printed, socket.theirs.get(), memory.get()}};
  for (const spec::Fmu& fmu : setup_.cosimulation.fmus) {
    Extend(command.extra_environment, fmu.environment);
  }
  ASSIGN_OR_RETURN(pid_, vclock::StartHelper(std::move(command)));
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<HostProcess>> HostProcess::Start(HostSetup setup,
                                                                const std::string& library_folder) {
  ASSIGN_OR_RETURN(const std::string program, FindHost(library_folder));
  auto host = std::make_unique<HostProcess>(std::move(setup));
  RETURN_IF_ERROR(host->Spawn(program));

  const std::optional<std::string> answer =
      host->Exchange(Encode(host->setup_), [] { return false; });
  std::optional<Ready> ready = Decode<Ready>(answer.value_or(""));
  if (ready && ready->error.empty()) {
    host->ready_ = *std::move(ready);
    return host;
  }
  std::string error = program + " cannot run";
  if (ready) {
    error = ready->error;
  } else if (host->failure_ && host->heartbeat_->stage != Heartbeat::Stage::kStart) {
    error = absl::StrCat(host->setup_.cosimulation.fmus[host->failure_->fmu].file, ": the FMU ",
                         host->failure_->text);
  }
  if (const std::vector<std::string> lines = host->LastLogLines(); !lines.empty()) {
    absl::StrAppend(&error, "; its log ended with:\n  ", absl::StrJoin(lines, "\n  "));
  }
  return absl::FailedPreconditionError(error);
}

HostProcess::~HostProcess() {
  if (pid_ > 0) {
    // The log is read to the end, so that what an FMU prints last neither blocks nor kills it.
    shutdown(socket_.get(), SHUT_WR);
    std::array<pollfd, 2> ends = {{{socket_.get(), POLLRDHUP}, {log_pipe_.get(), POLLIN}}};
    while (ends[0].revents == 0) {
      poll(ends.data(), ends.size(), -1);
      ReadLog();
    }
    TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));  // A world may have reaped it.
  }
  if (heartbeat_ != nullptr) munmap(heartbeat_, sizeof(Heartbeat));
}

void HostProcess::ShareCpus() const {
  cpu_set_t ours;
  if (sched_getaffinity(0, sizeof ours, &ours) == 0) {
    sched_setaffinity(heartbeat_->pid, sizeof ours, &ours);
  }
}

void HostProcess::ReadLog() {
  vclock::ReadSome(log_pipe_.get(), log_);  // Only once, since an FMU may print for ever.
  vclock::KeepTail(log_, kLogBytesKept);
}

void HostProcess::Fail(bool is_fault, const std::string& what) {
  const size_t fmu = std::min(heartbeat_->fmu.load(), setup_.cosimulation.fmus.size() - 1);
  const auto stage = static_cast<size_t>(heartbeat_->stage.load());  // An FMU can overwrite it.
  failure_ = {fmu, is_fault, what + kCircumstances[stage < kCircumstances.size() ? stage : 0]};
}

std::optional<std::string> HostProcess::Exchange(const std::string& question,
                                                 absl::FunctionRef<bool()> give_up) {
  std::string answer;
  bool open = vclock::SendAll(socket_.get(), question);
  uint64_t beats = heartbeat_->beats;
  Duration still{};  // Counted in looks, so that time for which we were stopped does not count.
  for (auto next_look = RealClock::now() + kLook; open;) {
    std::array<pollfd, 2> ends = {{{socket_.get(), POLLIN}, {log_pipe_.get(), POLLIN}}};
    poll(ends.data(), ends.size(), kLook.count());
    if (ends[1].revents != 0) ReadLog();
    if (ends[0].revents != 0) open = vclock::ReadSome(socket_.get(), answer) > 0;
    if (IsWhole(answer)) return answer;
    if (!open || RealClock::now() < next_look) continue;

    next_look = RealClock::now() + kLook;
    const uint64_t before = std::exchange(beats, heartbeat_->beats);
    still = beats == before ? still + kLook : Duration::zero();
    const auto& fmus = setup_.cosimulation.fmus;
    const Duration patience = fmus[std::min(heartbeat_->fmu.load(), fmus.size() - 1)].patience;
    if (still < patience && !give_up()) continue;
    heartbeat_->abandoned = true;
    if (still < patience) return std::nullopt;
    Fail(false, "hung");
    absl::StrAppend(&failure_->text, ", for ", vclock::FormatDuration(patience),
                    " of real time (patience allows more)");
    return std::nullopt;
  }
  ReadLog();
  Fail(true, vclock::DescribeExit(heartbeat_->wait_status));
  return std::nullopt;
}

std::optional<Reply> HostProcess::Ask(const Request& request, absl::FunctionRef<bool()> give_up) {
  if (const std::optional<std::string> answer = Exchange(Encode(request), give_up)) {
    if (std::optional<Reply> reply = Decode<Reply>(*answer)) return reply;
    heartbeat_->abandoned = true;
    Fail(true, "wrote to the tester's socket");
  }
  if (!failure_) return std::nullopt;
  return Reply{.time = std::min(heartbeat_->time.load(), request.limit), .failure = failure_};
}

}  // namespace lockstep::fmi
