#include "interpose/calls/random.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <climits>

#include "interpose/runtime/member.h"

namespace lockstep::shim {
namespace {

uint64_t NextKey() {
  Slot& self = Self();
  return vclock::Mix(vclock::Mix(World().settings.order.seed, self.birth.lineage),
                     DataOf(self).random_draws++);
}

// A pipe that holds one UUID of version 4. A file could not be written below every ulimit -f.
long OpenUuid(int flags, uint64_t key) {
  constexpr std::string_view kForm = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx\n";
  std::array<char, kForm.size()> text;
  vclock::FillRandom(key, 0, text);
  for (size_t i = 0; i < text.size(); ++i) {
    const char digit = "0123456789abcdef"[kForm[i] == 'y' ? 8 + (text[i] & 3) : text[i] & 15];
    text[i] = kForm[i] == 'x' || kForm[i] == 'y' ? digit : kForm[i];
  }
  std::array<int, 2> ends;
  if (const long error = Sys(SYS_pipe2, ends.data(), O_CLOEXEC)) return error;
  if ((flags & O_CLOEXEC) == 0) Sys(SYS_fcntl, ends[0], F_SETFD, 0);
  Sys(SYS_write, ends[1], text.data(), text.size());
  Sys(SYS_close, ends[1]);
  return ends[0];
}

// A socket that the daemon keeps full. It survives dup and exec, and needs no trap on read.
long OpenDevice(int flags) {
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

}  // namespace

void DrawRandom(std::span<char> bytes) { vclock::FillRandom(NextKey(), 0, bytes); }

long OpenRandom(int flags, vclock::RandomFile file) {
  using enum vclock::RandomFile;
  const int access = flags & O_ACCMODE;
  if (file == kNone || !World().settings.order.seeded || access == O_WRONLY) return -ENOENT;
  if (file == kDevice) return OpenDevice(flags);
  if (access != O_RDONLY) return -ENOENT;
  return OpenUuid(flags, file == kUuid ? NextKey() : World().settings.order.seed);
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
