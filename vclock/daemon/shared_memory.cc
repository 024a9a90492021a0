#include "vclock/daemon/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace lockstep::vclock {
namespace {

absl::Status Failure() {
  return absl::InternalError(absl::StrCat("cannot map the world's memory: ", std::strerror(errno)));
}

// Past the limit on file sizes, if we may lift it for the moment. Otherwise does nothing.
bool Enlarge(int file) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit lifted{sizeof(Page), std::max<rlim_t>(limit.rlim_max, sizeof(Page))};
  if (limit.rlim_cur < sizeof(Page) && setrlimit(RLIMIT_FSIZE, &lifted) != 0) return false;
  const absl::Cleanup restore = [&] { setrlimit(RLIMIT_FSIZE, &limit); };
  return ftruncate(file, sizeof(Page)) == 0;
}

Descriptor UnnamedFile(const std::string& label) {
  const Descriptor created(memfd_create(label.c_str(), MFD_CLOEXEC));
  if (!created.valid() || fchmod(created.get(), S_IRUSR | S_IWUSR) != 0) return {};
  // If standard error is closed, a message must not end up in the page.
  return Descriptor(fcntl(created.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

}  // namespace

absl::StatusOr<SharedMemory> SharedMemory::Create() {
  Descriptor file = UnnamedFile(kPageName);
  if (!file.valid()) return Failure();
  if (Enlarge(file.get())) return Map(std::move(file), kNoSegment, true);
  const int segment = shmget(IPC_PRIVATE, sizeof(Page), S_IRUSR | S_IWUSR | SHM_NORESERVE);
  if (segment < 0) return Failure();
  // Linux lets members attach a segment that is marked for removal.
  const absl::Cleanup remove = [&] { shmctl(segment, IPC_RMID, nullptr); };
  file = UnnamedFile(absl::StrCat(kPageName, "=", segment));
  return file.valid() ? Map(std::move(file), segment, true) : Failure();
}

absl::StatusOr<SharedMemory> SharedMemory::Open(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status;
  if (!file.valid() || fstat(file.get(), &status) != 0) return Failure();
  std::error_code gone;
  const std::string label = std::filesystem::read_symlink(path, gone);
  int segment = kNoSegment;
  std::from_chars(label.data() + (label.find('=') + 1), label.data() + label.size(), segment);
  if (segment != kNoSegment || status.st_size == sizeof(Page)) {
    absl::StatusOr<SharedMemory> memory = Map(std::move(file), segment, false);
    if (!memory.ok() || memory->page().settings.magic == kPageMagic) return memory;
  }
  return absl::FailedPreconditionError("that world was started by another version of Lockstep");
}

absl::StatusOr<SharedMemory> SharedMemory::Map(Descriptor file, int segment, bool writable) {
  void* address = segment != kNoSegment
                      ? shmat(segment, nullptr, writable ? 0 : SHM_RDONLY)
                      : mmap(nullptr, sizeof(Page), PROT_READ | (writable ? PROT_WRITE : 0),
                             MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED) return Failure();
  SharedMemory memory;
  memory.file_ = std::move(file);
  memory.page_.reset(static_cast<Page*>(address));
  if (writable) memory.page().settings.segment = segment;
  return memory;
}

void SharedMemory::Unmap::operator()(Page* page) const { munmap(page, sizeof(Page)); }

}  // namespace lockstep::vclock
