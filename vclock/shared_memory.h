// A mapping of a world's page.
#ifndef VCLOCK_SHARED_MEMORY_H_
#define VCLOCK_SHARED_MEMORY_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "vclock/page.h"
#include "vclock/system.h"

namespace lockstep::vclock {

class SharedMemory {
 public:
  // It has no name in any file system: only a descriptor, or its owner through /proc, can reach it.
  static absl::StatusOr<SharedMemory> Create();

  // For reading only.
  static absl::StatusOr<SharedMemory> Open(const std::string& path);

  Page& page() const { return *page_; }
  int descriptor() const { return file_.get(); }

 private:
  struct Unmap {
    void operator()(Page* page) const;
  };

  static absl::StatusOr<SharedMemory> Map(Descriptor file, int protection);

  Descriptor file_;
  std::unique_ptr<Page, Unmap> page_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_SHARED_MEMORY_H_
