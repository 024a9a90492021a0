#include "vclock/base/streams.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "vclock/base/terminal.h"

namespace lockstep::vclock {
namespace {

absl::StatusOr<StreamEnds> PipeWithOurEnd(int ours) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  fcntl(ends[ours], F_SETFL, O_NONBLOCK);
  return StreamEnds{Descriptor(ends[ours]), Descriptor(ends[1 - ours])};
}

}  // namespace

absl::StatusOr<StreamEnds> PipeFromChild() { return PipeWithOurEnd(0); }
absl::StatusOr<StreamEnds> PipeToChild() { return PipeWithOurEnd(1); }

absl::StatusOr<StreamEnds> SocketToChild() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make a socket");
  }
  return StreamEnds{Descriptor(ends[0]), Descriptor(ends[1])};
}

ssize_t ReadSome(int descriptor, std::string& bytes, size_t most) {
  std::array<char, size_t{64} << 10> buffer;  // NOLINT(*-member-init): read() fills it.
  const ssize_t size =
      TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), std::min(most, buffer.size())));
  if (size > 0) bytes.append(buffer.data(), size);
  return size;
}

bool SendAll(int socket, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent <= 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

void KeepTail(std::string& bytes, size_t count) {
  bytes.erase(0, bytes.size() - std::min(bytes.size(), count));
}

std::vector<std::string> LastLines(const std::string& bytes) {
  constexpr int kTailLines = 10;
  std::vector<std::string> lines =
      absl::StrSplit(bytes, absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  lines.erase(lines.begin(), lines.end() - std::min<ptrdiff_t>(std::ssize(lines), kTailLines));
  for (std::string& line : lines) line = EscapeControls(line);
  return lines;
}

void LineBuffer::Append(absl::string_view bytes) {
  bytes_.erase(0, std::exchange(taken_, 0));
  bytes_.append(bytes.data(), bytes.size());
}

void LineBuffer::Finish() {
  if (!rest().empty() && bytes_.back() != '\n') Append("\n");
}

std::optional<absl::string_view> LineBuffer::TakeLine(size_t reach) {
  const size_t end = rest().substr(0, reach).find('\n');
  if (end == absl::string_view::npos) return std::nullopt;
  return absl::StripSuffix(Take(end + 1).substr(0, end), "\r");
}

absl::string_view LineBuffer::Take(size_t count) {
  return absl::string_view(bytes_).substr(std::exchange(taken_, taken_ + count), count);
}

}  // namespace lockstep::vclock
