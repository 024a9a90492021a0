#include "tester/adapter/net/consoles.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "vclock/base/errors.h"
#include "vclock/base/spawn.h"

namespace lockstep::net {
namespace {

using vclock::Descriptor;

constexpr size_t kMostLineBytes = size_t{1} << 20;
constexpr size_t kLeastLineBytes = 32;  // What an empty line counts for.
constexpr int kStreams = 3;

}  // namespace

Consoles::Consoles(Quota& quota, Listener listener)
    : quota_(quota), listener_(std::move(listener)), ready_set_(epoll_create1(EPOLL_CLOEXEC)) {}

absl::StatusOr<std::array<Descriptor, 3>> Consoles::AddNode(bool takes_input) {
  const size_t node = nodes_.size();
  std::array<Pipe, kStreams>& ours = nodes_.emplace_back();
  std::array<Descriptor, kStreams> theirs;
  if (!takes_input) {
    theirs[STDIN_FILENO] = Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
    if (!theirs[STDIN_FILENO].valid()) return absl::ErrnoToStatus(errno, "cannot open /dev/null");
  }
  for (int stream = takes_input ? STDIN_FILENO : STDOUT_FILENO; stream < kStreams; ++stream) {
    ASSIGN_OR_RETURN(vclock::StreamEnds ends,
                     stream == STDIN_FILENO ? vclock::PipeToChild() : vclock::PipeFromChild());
    ours[stream].descriptor = vclock::MovedAside(std::move(ends.ours));
    const int own = ours[stream].descriptor.get();
    theirs[stream] = std::move(ends.theirs);
    epoll_event event = {EPOLLIN, {.u64 = (node * kStreams) + stream}};
    if (stream != STDIN_FILENO && epoll_ctl(ready_set_.get(), EPOLL_CTL_ADD, own, &event) != 0) {
      return absl::ErrnoToStatus(errno, "cannot watch the nodes");
    }
  }
  return theirs;
}

absl::Status Consoles::Type(int node, const std::string& text) {
  const ssize_t size = write(nodes_[node][STDIN_FILENO].descriptor.get(), text.data(), text.size());
  bytes_typed_ += text.size();
  // As on a terminal, what is typed after a program has ended is lost.
  if (size == std::ssize(text) || (size < 0 && errno == EPIPE)) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("node ", node, " does not read its standard input, which is full"));
}

bool Consoles::AllInputIsUnread() const {
  if (bytes_typed_ == 0) return false;
  size_t unread = 0;
  for (const auto& pipes : nodes_) {
    int bytes = 0;
    if (ioctl(pipes[STDIN_FILENO].descriptor.get(), FIONREAD, &bytes) == 0) unread += bytes;
  }
  return unread == bytes_typed_;
}

void Consoles::Finish(int node) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    nodes_[node][stream].lines.Finish();
    TakeLines(node, stream);
  }
}

bool Consoles::Read(size_t /*position*/, vclock::Instant /*now*/) {
  std::array<epoll_event, 64> ready;  // NOLINT(*-member-init): epoll_wait() fills it.
  const int count = epoll_wait(ready_set_.get(), ready.data(), ready.size(), 0);
  for (int i = 0; i < count && !quota_.flooded(); ++i) {
    const auto tag = static_cast<int>(ready[i].data.u64);
    ReadPipe(tag / kStreams, tag % kStreams);
  }
  return count > 0;
}

void Consoles::ReadPipe(int node, int stream) {
  Pipe& pipe = nodes_[node][stream];
  std::array<char, size_t{64} << 10> buffer;  // NOLINT(*-member-init): read() fills it.
  const ssize_t size = read(pipe.descriptor.get(), buffer.data(), buffer.size());
  if (size == 0) epoll_ctl(ready_set_.get(), EPOLL_CTL_DEL, pipe.descriptor.get(), nullptr);
  if (size <= 0) return;
  quota_.Spend(node, size);
  pipe.lines.Append({buffer.data(), static_cast<size_t>(size)});
  TakeLines(node, stream);
  if (pipe.lines.rest().size() > kMostLineBytes) {
    quota_.Exceed(absl::StrCat("node ", node, " printed a line of more than 1 MiB"));
  }
}

void Consoles::TakeLines(int node, int stream) {
  while (const auto line = nodes_[node][stream].lines.TakeLine()) {
    quota_.Spend(node, kLeastLineBytes);
    listener_(node, stream, *line);
  }
}

}  // namespace lockstep::net
