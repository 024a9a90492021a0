#include "tester/adapter/net/nodes.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/wording.h"
#include "vclock/world/invocation.h"

namespace lockstep::net {
namespace {

namespace fs = std::filesystem;
using vclock::Descriptor;
using vclock::Wake;

constexpr size_t kMostLineBytes = size_t{1} << 20;
constexpr size_t kMostBytesAtOneInstant = size_t{64} << 20;
constexpr size_t kLeastItemBytes = 32;  // What an empty line or datagram counts for.
constexpr int kExitNotLaunched = 127;

// A radio and two pipes. The clock takes up to a quarter of the limit, and some more.
rlim_t DescriptorsNeeded(int nodes) { return (rlim_t{3} * nodes + 96) * 4 / 3; }

std::string FileOf(const std::string& folder, int node, absl::string_view kind) {
  return absl::StrCat(folder, "/", node, ".", kind);
}

// The launcher's lines are "NODE pid=PID", "NODE WAIT_STATUS" or "NODE ESCAPED_ERROR".
void Tell(int descriptor, int node, const std::string& text) {
  dprintf(descriptor, "%d %s\n", node, absl::CEscape(text.substr(0, 500)).c_str());
}

[[noreturn]] void BecomeNode(const std::string& folder, int node, const NodeClock& clock,
                             const std::vector<std::string>& command) {
  const int launcher = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(Descriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  dup2(Descriptor(open(FileOf(folder, node, "out").c_str(), O_WRONLY)).get(), STDOUT_FILENO);
  dup2(Descriptor(open(FileOf(folder, node, "err").c_str(), O_WRONLY)).get(), STDERR_FILENO);
  Tell(launcher, node, absl::StrCat("pid=", getpid()));
  std::this_thread::sleep_for(clock.boot);
  vclock::SetOwnSkew(clock.offset, clock.drift);
  const absl::Status failure =
      vclock::Become({.arguments = command,
                      .extra_environment = {absl::StrCat("LOCKSTEP_NODE=", node),
                                            "LOCKSTEP_RADIO=" + FileOf(folder, node, "radio")},
                      .line_buffered = true});
  Tell(launcher, node, std::string(failure.message()));
  _exit(kExitNotLaunched);
}

absl::StatusOr<std::array<Descriptor, 2>> MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  return std::array{Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

int LaunchNodes(const std::string& folder, const std::vector<std::string>& command) {
  std::getchar();  // The input ends when the folder is complete.
  std::vector<NodeClock> clocks;
  std::ifstream plan(folder + "/clocks");
  for (int64_t drift = 0, offset = 0, boot = 0; plan >> drift >> offset >> boot;) {
    clocks.push_back({drift, Duration(offset), Duration(boot)});
  }
  plan.close();
  if (clocks.empty()) return kExitNotLaunched;

  absl::flat_hash_map<pid_t, int> node_by_pid;
  for (int node = 0; node < std::ssize(clocks); ++node) {
    const pid_t pid = fork();
    if (pid == 0) BecomeNode(folder, node, clocks[node], command);
    if (pid < 0) {
      Tell(STDOUT_FILENO, node, absl::StrCat("cannot start node ", node, ": ", strerror(errno)));
      break;
    }
    node_by_pid[pid] = node;
  }
  int status = 0;
  for (pid_t pid = 0; (pid = wait(&status)) > 0;) {
    Tell(STDOUT_FILENO, node_by_pid[pid], absl::StrCat(status));
  }
  for (;;) pause();  // Frames may still be on the air, and the world would end with us.
}

absl::StatusOr<std::unique_ptr<Nodes>> Nodes::Start(const Topology& topology,
                                                    const std::vector<NodeClock>& clocks,
                                                    vclock::WorldOptions options) {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                      limit.rlim_max < DescriptorsNeeded(topology.size())) {
    return absl::ResourceExhaustedError(
        absl::StrCat(topology.size(), " nodes need ", DescriptorsNeeded(topology.size()),
                     " open files, but ulimit -Hn is ", limit.rlim_max));
  }
  // Nodes may boot late, when the run has begun to replace its files.
  const auto program = vclock::Invocation::Prepare(
      {.arguments = topology.command, .directory = topology.command_folder});
  RETURN_IF_ERROR(program.status());
  auto nodes = std::make_unique<Nodes>();
  ASSIGN_OR_RETURN(nodes->folder_, vclock::MakeScratchFolder());
  auto go = MakePipe();
  auto ends = MakePipe();
  if (!go.ok() || !ends.ok()) return go.ok() ? ends.status() : go.status();

  std::error_code error;
  vclock::Command launcher = {.arguments = {fs::read_symlink("/proc/self/exe", error),
                                            kLauncherFlag, nodes->folder_->path()},
                              .directory = topology.command_folder,
                              .stdio = {(*go)[0].get(), (*ends)[1].get(), STDERR_FILENO},
                              .line_buffered = true,
                              .own_process_group = true};
  std::ranges::copy(topology.command, std::back_inserter(launcher.arguments));
  options.stop_when_busy = true;
  options.stop_at_crash = true;
  options.forward_signals = false;
  ASSIGN_OR_RETURN(nodes->world_, vclock::World::Start(launcher, options));
  nodes->launcher_.descriptor = std::move((*ends)[0]);

  // Only now, since the world raises our limit on descriptors but not that of its programs.
  RETURN_IF_ERROR(nodes->Connect(topology, clocks));
  return nodes;
}

absl::Status Nodes::Connect(const Topology& topology, const std::vector<NodeClock>& clocks) {
  ready_set_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  world_->KeepWatching(ready_set_.get());
  absl::Status status = Watch(launcher_.descriptor.get(), Source::kLauncher, 0);
  const std::string& folder = folder_->path();
  std::ofstream plan(folder + "/clocks");
  for (int node = 0; node < topology.size() && status.ok(); ++node) {
    const NodeClock& clock = clocks[node];
    plan << clock.drift << ' ' << clock.offset.count() << ' ' << clock.boot.count() << '\n';
    ASSIGN_OR_RETURN(const auto radio,
                     antennas_.Add(FileOf(folder, node, "radio"), topology.command_folder));
    status.Update(Watch(radio, Source::kRadio, node));
    for (const Source source : {Source::kOutput, Source::kErrors}) {
      const std::string path = FileOf(folder, node, source == Source::kOutput ? "out" : "err");
      Pipe& pipe = (source == Source::kOutput ? outputs_ : errors_).emplace_back();
      // Open for writing too, it never reports an end.
      if (mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0) {
        pipe.descriptor = Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
      }
      if (!pipe.descriptor.valid()) return absl::ErrnoToStatus(errno, "cannot make " + path);
      status.Update(Watch(pipe.descriptor.get(), source, node));
    }
  }
  if (!plan.flush()) return absl::ErrnoToStatus(errno, "cannot write in " + folder);
  return status;
}

absl::Status Nodes::Watch(int descriptor, Source source, int node) {
  epoll_event event = {EPOLLIN, {.u64 = uint64_t{static_cast<uint32_t>(source)} << 32 | node}};
  if (fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0 &&
      epoll_ctl(ready_set_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno, "cannot watch the nodes");
}

Nodes::~Nodes() { world_.reset(); }

void Nodes::Wait(Duration deadline) {
  pollfd ready = {ready_set_.get(), POLLIN};
  Heed(world_->WaitUntil(vclock::kWorldStart + deadline, {&ready, 1}));
}

std::vector<News> Nodes::Gather(bool spins) {
  bytes_gathered_ = 0;
  // A read lets a node go on that was blocked on a full pipe or socket.
  do {
    if (!obstacle_.empty()) continue;
    const Wake wake = spins ? world_->SettleSpins() : world_->Settle();
    // A node that spins until a time has come is no obstacle.
    if (wake != Wake::kBusy || !std::exchange(spins, false)) Heed(wake);
  } while (ReadAll() && obstacle_.empty());

  // The launcher tells of a node's own end.
  for (const vclock::Crash& crash : std::exchange(crashes_, {})) {
    if (crash.pid != crash.branch) NewsOf(node_by_pid_[crash.branch]).crash = crash;
  }

  std::vector<News> all;
  all.reserve(news_.size());
  for (auto& [node, news] : news_) {
    for (auto [pipe, lines] :
         {std::pair(&outputs_[node], &news.lines), {&errors_[node], &news.error_lines}}) {
      if (news.wait_status && !pipe->unended_line.empty()) {
        lines->push_back(std::exchange(pipe->unended_line, ""));
      }
    }
    all.push_back(std::move(news));
  }
  news_.clear();
  return all;
}

void Nodes::Heed(Wake wake) {
  if (wake == Wake::kCrashed) crashes_.push_back(world_->crash());
  if (wake == Wake::kExited) Stop("the process that starts the nodes was killed");
  if (wake == Wake::kInterrupted) {
    Stop("the run was stopped by " + vclock::SignalName(interrupting_signal()));
  }
  if (wake == Wake::kBusy) {
    busy_ = true;
    Stop(world_->busy_thread() +
         " reached the busy limit: it kept computing, and never waited (--busy-limit allows more)");
  }
}

bool Nodes::ReadAll() {
  std::array<epoll_event, 64> ready;  // NOLINT(*-member-init): epoll_wait() fills it.
  const int count = epoll_wait(ready_set_.get(), ready.data(), ready.size(), 0);
  for (int i = 0; i < count; ++i) {
    const uint64_t tag = ready[i].data.u64;
    const auto node = static_cast<int>(tag & UINT32_MAX);
    switch (static_cast<Source>(tag >> 32)) {
      case Source::kOutput:
        ReadLines(outputs_[node], NewsOf(node).lines, node);
        break;
      case Source::kErrors:
        ReadLines(errors_[node], NewsOf(node).error_lines, node);
        break;
      case Source::kRadio:
        ReadFrame(node);
        break;
      case Source::kLauncher:
        ReadLauncher();
        break;
    }
    if (bytes_gathered_ > kMostBytesAtOneInstant) {
      Stop(absl::StrCat("node ", node, " kept printing or sending without letting time pass"));
      news_.clear();
      return false;
    }
  }
  return count > 0;
}

void Nodes::ReadLines(Pipe& pipe, std::vector<std::string>& lines, int node) {
  std::array<char, size_t{64} << 10> buffer;  // NOLINT(*-member-init): read() fills it.
  const ssize_t size = read(pipe.descriptor.get(), buffer.data(), buffer.size());
  absl::string_view rest(buffer.data(), std::max<ssize_t>(size, 0));
  bytes_gathered_ += rest.size();
  for (size_t end = 0; (end = rest.find('\n')) != absl::string_view::npos;) {
    absl::StrAppend(&pipe.unended_line, rest.substr(0, end));
    lines.emplace_back(absl::StripSuffix(pipe.unended_line, "\r"));
    bytes_gathered_ += kLeastItemBytes;
    pipe.unended_line.clear();
    rest.remove_prefix(end + 1);
  }
  absl::StrAppend(&pipe.unended_line, rest);
  if (pipe.unended_line.size() > kMostLineBytes) {
    Stop(absl::StrCat("node ", node, " printed a line of more than 1 MiB"));
  }
}

// One at a time, since the next call would nearly always find nothing.
void Nodes::ReadFrame(int node) {
  std::optional<std::string> frame = antennas_.Receive(node);
  if (!frame) return;
  bytes_gathered_ += frame->size() + 8 * kLeastItemBytes;
  if (frame->size() > kMostFrameBytes) {
    Stop(absl::StrCat("node ", node, " sent a frame of more than ", kMostFrameBytes, " bytes"));
  } else if (!frame->empty()) {
    NewsOf(node).frames.push_back(*std::move(frame));
  }
}

void Nodes::ReadLauncher() {
  std::vector<std::string> lines;
  ReadLines(launcher_, lines, 0);
  for (const std::string& line : lines) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(line, absl::MaxSplits(' ', 1));
    size_t node = 0;
    if (!absl::SimpleAtoi(parts.first, &node) || node >= outputs_.size()) continue;
    News& news = NewsOf(static_cast<int>(node));
    absl::string_view rest = parts.second;
    if (int number = 0; absl::ConsumePrefix(&rest, "pid=") && absl::SimpleAtoi(rest, &number)) {
      node_by_pid_[number] = news.node;
    } else if (absl::SimpleAtoi(rest, &number)) {
      news.wait_status = number;
    } else {
      absl::CUnescape(parts.second, &news.launch_error);
    }
  }
}

News& Nodes::NewsOf(int node) { return news_.try_emplace(node, News{node}).first->second; }

void Nodes::Stop(std::string obstacle) {
  if (obstacle_.empty()) obstacle_ = std::move(obstacle);
}

}  // namespace lockstep::net
