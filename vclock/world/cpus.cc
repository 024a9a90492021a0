#include "vclock/world/cpus.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/name_claim.h"

namespace lockstep::vclock {
namespace {

constexpr int kMostWorldsOnACpu = 64;

std::optional<Descriptor> TakeToken(int cpu, int place) {
  std::optional<Descriptor> token = ClaimName(absl::StrCat("lockstep-cpu-", cpu, "-", place));
  if (!token && place >= kMostWorldsOnACpu) token.emplace();
  return token;
}

}  // namespace

CpuClaim::CpuClaim(std::optional<int> count) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
  if (!count || *count >= CPU_COUNT(&allowed_)) {
    claimed_ = allowed_;
    return;
  }
  // The kernel has just started us on the CPU that it found least busy.
  const int first = std::max(sched_getcpu(), 0);
  for (int turn = 0; CPU_COUNT(&claimed_) < *count; ++turn) {
    const int cpu = (first + turn) % CPU_SETSIZE;
    if (!CPU_ISSET(cpu, &allowed_) || CPU_ISSET(cpu, &claimed_)) continue;
    if (std::optional<Descriptor> token = TakeToken(cpu, turn / CPU_SETSIZE)) {
      tokens_.push_back(*std::move(token));
      CPU_SET(cpu, &claimed_);
    }
  }
  sched_setaffinity(0, sizeof claimed_, &claimed_);
}

CpuClaim::~CpuClaim() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

}  // namespace lockstep::vclock
