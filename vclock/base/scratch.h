// Files and folders that must not outlive the process, even if a signal ends it (ending.h).
#ifndef VCLOCK_BASE_SCRATCH_H_
#define VCLOCK_BASE_SCRATCH_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace lockstep::vclock {

// Removes a file, or a folder with all that is in it, at the end of its scope.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::string path);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const std::string& path() const { return path_; }
  void Keep();

  // Removes all that this process has made. A signal handler may call it.
  static void RemoveAll();

  // For a forked child: its parent's are not its own.
  static void ForgetAll();

 private:
  std::string path_;
  std::atomic<const char*>* entry_ = nullptr;
  bool kept_ = false;
};

using ScratchFolder = std::unique_ptr<TemporaryPath>;

// A new folder with an absolute path, whose name starts with `prefix`. By default it is in TMPDIR.
absl::StatusOr<ScratchFolder> MakeScratchFolder(const std::string& prefix = "lockstep-",
                                                const std::string& parent = "");

// The same in TMPDIR, for a folder that a program sees. Its name follows from the seed, unless
// another has that name.
absl::StatusOr<ScratchFolder> MakeSeededFolder(uint64_t seed);

// Visits the names in an open folder, without . and .., and allocates no memory.
void ForEachEntry(int folder, absl::FunctionRef<void(const char*)> visit);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_SCRATCH_H_
