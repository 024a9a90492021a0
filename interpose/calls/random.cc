#include "interpose/calls/random.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <climits>

#include "interpose/runtime/member.h"
#include "vclock/page/devices.h"

namespace lockstep::shim {
namespace {

uint64_t NextKey() {
  Slot& self = Self();
  return vclock::Mix(vclock::Mix(World().settings.order.seed, self.birth.lineage), DataOf(self).random_draws++);
}

}  // namespace

void DrawRandom(std::span<char> bytes) { vclock::FillRandom(NextKey(), 0, bytes); }

// A socket that the daemon keeps full. It survives dup and exec, and needs no trap on read.
long OpenRandom(int flags) {
  if (!World().settings.order.seeded || (flags & O_ACCMODE) == O_WRONLY) return -ENOENT;
  std::array<int, 2> ends;
  if (const long error = Sys(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())) {
    return error;
  }
  if ((flags & O_CLOEXEC) == 0) Sys(SYS_fcntl, ends[0], F_SETFD, 0);
  NoteHazard(vclock::kSetsLowWater);
  const int never_short = INT_MAX;
  Sys(SYS_setsockopt, ends[0], SOL_SOCKET, SO_RCVLOWAT, &never_short, sizeof never_short);
  return AskToFeed({.kind = vclock::Request::Kind::kFeedRandom, .value = NextKey()}, ends);
}

long Getrandom(Call& call) {
  const long size = CallKernel(call);
  if (size > 0) DrawRandom({call.Pointer<char>(0), static_cast<size_t>(size)});
  return size;
}

long GetrandomInVdso(void* bytes, size_t size, unsigned flags, void* state, size_t state_size) {
  if (state_size == SIZE_MAX) {
    // The caller asks how large a state to map, with what protection and flags. We use none.
    *static_cast<std::array<uint32_t, 16>*>(state) = {256, PROT_READ | PROT_WRITE,
                                                      MAP_PRIVATE | MAP_ANONYMOUS};
    return 0;
  }
  Call call = MakeCall(SYS_getrandom, bytes, size, flags);
  return Getrandom(call);
}

}  // namespace lockstep::shim
