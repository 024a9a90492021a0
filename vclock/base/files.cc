#include "vclock/base/files.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/errors.h"
#include "vclock/base/streams.h"

namespace lockstep::vclock {

absl::StatusOr<std::string> ReadStart(const std::string& path, size_t count,
                                      absl::string_view failure) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  ssize_t got = file.valid() ? 1 : -1;
  while (got > 0 && bytes.size() < count) got = ReadSome(file.get(), bytes, count - bytes.size());
  if (got >= 0) return bytes;
  const char* cause = std::strerror(errno);
  return absl::NotFoundError(failure.empty() ? absl::StrCat(path, ": cannot be read: ", cause)
                                             : absl::StrCat(failure, ": ", cause));
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit,
                                     absl::string_view failure) {
  ASSIGN_OR_RETURN(std::string bytes, ReadStart(path, limit + 1, failure));
  RETURN_IF_ERROR(CheckFileSize(bytes, path, limit));
  return bytes;
}

absl::Status CheckFileSize(absl::string_view bytes, absl::string_view path, size_t limit) {
  if (bytes.size() <= limit) return absl::OkStatus();
  const std::string most = limit % (size_t{1} << 30) == 0 ? absl::StrCat(limit >> 30, " GiB")
                                                          : absl::StrCat(limit >> 20, " MiB");
  return Invalid(path, ": too large: more than ", most);
}

}  // namespace lockstep::vclock
