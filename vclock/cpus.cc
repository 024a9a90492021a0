#include "vclock/cpus.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"

namespace lockstep::vclock {
namespace {

constexpr int kMostWorldsOnACpu = 64;

// An abstract socket name is a lock that needs no file and dies with its holder. Nothing listens.
std::optional<Descriptor> TakeToken(int cpu, int place) {
  Descriptor token(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX};
  const size_t size = absl::StrCat("lockstep-cpu-", cpu, "-", place)
                          .copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const bool taken = bind(token.get(), reinterpret_cast<sockaddr*>(&address),
                          offsetof(sockaddr_un, sun_path) + 1 + size) != 0 &&
                     errno == EADDRINUSE;
  return taken && place < kMostWorldsOnACpu ? std::nullopt : std::optional(std::move(token));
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
