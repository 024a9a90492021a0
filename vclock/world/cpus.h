// Confines a world to few CPUs. On one, a hand-off is ten times cheaper, and a look during which
// the daemon kept the CPU is a true snapshot.
#ifndef VCLOCK_WORLD_CPUS_H_
#define VCLOCK_WORLD_CPUS_H_

#include <sched.h>

#include <optional>
#include <vector>

#include "vclock/base/descriptor.h"

namespace lockstep::vclock {

// Moves the calling thread, and so its future children, for as long as it lives.
class CpuClaim {
 public:
  // Takes those that the fewest other worlds have; all of ours if `count` is nothing or too large.
  explicit CpuClaim(std::optional<int> count);
  CpuClaim(const CpuClaim&) = delete;
  CpuClaim& operator=(const CpuClaim&) = delete;
  ~CpuClaim();

  const cpu_set_t& cpus() const { return claimed_; }

 private:
  cpu_set_t allowed_{};
  cpu_set_t claimed_{};
  std::vector<Descriptor> tokens_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_CPUS_H_
