#include "vclock/base/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "absl/strings/str_format.h"
#include "vclock/base/descriptor.h"
#include "vclock/page/mix.h"

namespace lockstep::vclock {
namespace {

// A run needs a handful. One that finds no room is still removed at the end of its scope.
std::array<std::atomic<const char*>, 64> temporary_paths;

// Unlike std::filesystem::remove_all, this is async-signal-safe.
void RemoveTree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0 || errno != EISDIR) return;
  const Descriptor folder(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  fchmod(folder.get(), S_IRWXU);  // A program may have made it read-only.
  ForEachEntry(folder.get(), [&](const char* entry) { RemoveTree(folder.get(), entry); });
  unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

void ForEachEntry(int folder, absl::FunctionRef<void(const char*)> visit) {
  alignas(dirent64) std::array<char, 1024> buffer;
  for (ssize_t size = 0; (size = getdents64(folder, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer[offset]);
      offset += entry->d_reclen;
      if (const std::string_view name = entry->d_name; name != "." && name != "..") {
        visit(entry->d_name);
      }
    }
  }
}

TemporaryPath::TemporaryPath(std::string path) : path_(std::move(path)) {
  for (std::atomic<const char*>& entry : temporary_paths) {
    if (const char* vacant = nullptr; entry.compare_exchange_strong(vacant, path_.c_str())) {
      entry_ = &entry;
      break;
    }
  }
}

TemporaryPath::~TemporaryPath() {
  if (!kept_) RemoveTree(AT_FDCWD, path_.c_str());
  Keep();
}

void TemporaryPath::Keep() {
  kept_ = true;
  if (entry_ != nullptr) *std::exchange(entry_, nullptr) = nullptr;
}

void TemporaryPath::RemoveAll() {
  for (const std::atomic<const char*>& entry : temporary_paths) {
    if (const char* path = entry) RemoveTree(AT_FDCWD, path);
  }
}

void TemporaryPath::ForgetAll() {
  for (std::atomic<const char*>& entry : temporary_paths) entry = nullptr;
}

absl::StatusOr<ScratchFolder> MakeScratchFolder(const std::string& prefix,
                                                const std::string& parent) {
  std::error_code error;
  std::filesystem::path folder = parent;
  if (parent.empty()) folder = std::filesystem::temp_directory_path(error);
  std::string name = error ? "" : std::filesystem::absolute(folder / (prefix + "XXXXXX"), error);
  if (!error && mkdtemp(name.data()) != nullptr) return std::make_unique<TemporaryPath>(name);
  return absl::ErrnoToStatus(error ? error.value() : errno,
                             "cannot make a folder in " + (parent.empty() ? "TMPDIR" : parent));
}

absl::StatusOr<ScratchFolder> MakeSeededFolder(uint64_t seed) {
  constexpr int kNamesToTry = 100;
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  for (int index = 0; !error && index < kNamesToTry; ++index) {
    const std::string name = absl::StrFormat("lockstep-%06x", Mix(seed, index) >> 40);
    const std::string path = std::filesystem::absolute(parent / name, error);
    if (mkdir(path.c_str(), S_IRWXU) == 0) return std::make_unique<TemporaryPath>(path);
    if (errno != EEXIST) break;
  }
  return MakeScratchFolder();
}

}  // namespace lockstep::vclock
