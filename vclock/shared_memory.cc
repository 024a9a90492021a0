#include "vclock/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace lockstep::vclock {
namespace {

absl::Status Failure() {
  return absl::InternalError(absl::StrCat("cannot map the world's memory: ", std::strerror(errno)));
}

}  // namespace

absl::StatusOr<SharedMemory> SharedMemory::Create() {
  const Descriptor created(memfd_create(kPageName, MFD_CLOEXEC));
  // If standard error is closed, a message must not end up in the page.
  Descriptor file(fcntl(created.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!created.valid() || fchmod(file.get(), S_IRUSR | S_IWUSR) != 0 ||
      ftruncate(file.get(), sizeof(Page)) != 0) {
    return Failure();
  }
  return Map(std::move(file), PROT_READ | PROT_WRITE);
}

absl::StatusOr<SharedMemory> SharedMemory::Open(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return Failure();
  uint64_t magic = 0;
  const auto offset = static_cast<off_t>(offsetof(Page, settings) + offsetof(Settings, magic));
  if (pread(file.get(), &magic, sizeof magic, offset) != sizeof magic || magic != kPageMagic) {
    return absl::FailedPreconditionError("that world was started by another version of Lockstep");
  }
  return Map(std::move(file), PROT_READ);
}

absl::StatusOr<SharedMemory> SharedMemory::Map(Descriptor file, int protection) {
  void* address = mmap(nullptr, sizeof(Page), protection, MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED) return Failure();
  SharedMemory memory;
  memory.file_ = std::move(file);
  memory.page_.reset(static_cast<Page*>(address));
  return memory;
}

void SharedMemory::Unmap::operator()(Page* page) const { munmap(page, sizeof(Page)); }

}  // namespace lockstep::vclock
