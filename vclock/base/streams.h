// Bytes from and to other processes: pipes, reads and writes, and cutting a stream into lines.
#ifndef VCLOCK_BASE_STREAMS_H_
#define VCLOCK_BASE_STREAMS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "vclock/base/descriptor.h"

namespace lockstep::vclock {

// Of a pipe or socket between this process and a child. Both are closed at an exec.
struct StreamEnds {
  Descriptor ours;
  Descriptor theirs;
};

// Our end of a pipe never blocks.
absl::StatusOr<StreamEnds> PipeFromChild();
absl::StatusOr<StreamEnds> PipeToChild();
absl::StatusOr<StreamEnds> SocketToChild();

// Appends what one read(2) gives, and returns its result: 0 at the end of the stream. It asks for
// 64 KiB or `most`, whichever is less. Stored digests of programs depend on that size.
ssize_t ReadSome(int descriptor, std::string& bytes, size_t most = SIZE_MAX);

// Blocks until all is sent. Returns false if the other end has gone.
bool SendAll(int socket, absl::string_view bytes);

// Keeps only the last `count` bytes.
void KeepTail(std::string& bytes, size_t count);

// Ten at most, escaped for printing.
std::vector<std::string> LastLines(const std::string& bytes);

// Gives the same lines however the bytes arrive. What it returns is valid until the next Append().
class LineBuffer {
 public:
  void Append(absl::string_view bytes);

  // At the end of the stream, what is left is a line too.
  void Finish();

  // The next whole line, without its LF or CRLF, if that ends within `reach` bytes.
  std::optional<absl::string_view> TakeLine(size_t reach = std::string::npos);

  // For streams that have other frames than lines. Requires that there are as many bytes.
  absl::string_view Take(size_t count);

  // What has not been taken.
  absl::string_view rest() const { return absl::string_view(bytes_).substr(taken_); }

 private:
  std::string bytes_;
  size_t taken_ = 0;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_STREAMS_H_
