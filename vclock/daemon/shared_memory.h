// A mapping of a world's page.
//
// The page is an unnamed file, which members reach through an inherited descriptor even after they
// have changed user. No file can be larger than `ulimit -f`, though. Below such a limit the page is
// a System V segment, and the file stays empty and has the segment's id in its name.
#ifndef VCLOCK_DAEMON_SHARED_MEMORY_H_
#define VCLOCK_DAEMON_SHARED_MEMORY_H_

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "vclock/base/descriptor.h"
#include "vclock/page/page.h"

namespace lockstep::vclock {

class SharedMemory {
 public:
  // Only its owner can reach it, and it goes away with its last user.
  static absl::StatusOr<SharedMemory> Create();

  // For reading only, given the descriptor's link in /proc.
  static absl::StatusOr<SharedMemory> Open(const std::string& path);

  Page& page() const { return *page_; }
  int descriptor() const { return file_.get(); }

 private:
  struct Unmap {
    void operator()(Page* page) const;
  };

  static absl::StatusOr<SharedMemory> Map(Descriptor file, int segment, bool writable);

  Descriptor file_;
  std::unique_ptr<Page, Unmap> page_;
};

// Of a field of the page that a member has written, and may not have ended.
inline std::string TextOf(std::span<const char> field) {
  return {field.begin(), std::ranges::find(field, '\0')};
}

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_SHARED_MEMORY_H_
