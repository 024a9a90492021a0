// A second, ordinary preloaded library, for the few things that the filter cannot catch because the
// dynamic loader makes the same system calls, or because they need none. Programs get it only with
// a seed, with --file-times, or under the tester.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/random.h>

#include <atomic>
#include <cerrno>
#include <initializer_list>

#include "vclock/page/devices.h"
#include "vclock/page/request.h"

namespace lockstep::shim {
namespace {

using vclock::Service;

int Serve(Service service, long first = 0, long second = 0) {
  const int error = errno;
  const int result = prctl(vclock::kServiceOption, static_cast<long>(service), first, second);
  errno = error;
  return result;
}

// -1 unless this is a random file and the world has a seed.
int OpenRandom(const char* path, int flags) {
  const vclock::RandomFile file = vclock::RandomFileAt(path == nullptr ? "" : path);
  if (file == vclock::RandomFile::kNone) return -1;
  return Serve(Service::kOpenRandom, flags, static_cast<long>(file));
}

void StampFiles() {
  static std::atomic<bool> wanted = true;
  if (wanted) wanted = Serve(Service::kStampFiles) == 0;
}

[[gnu::constructor]] void BufferByLine() {
  if (getenv(vclock::kLineBufferedVariable) != nullptr) setvbuf(stdout, nullptr, _IOLBF, 0);
}

// libc keeps the __xstat family only under the versions that older programs were linked with.
void* FindNext(const char* name) {
  void* next = dlsym(RTLD_NEXT, name);
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.4"}) {
    if (next == nullptr) next = dlvsym(RTLD_NEXT, name, version);
  }
  return next;
}

// Each hook is a template instance of its own, so that it has its own cached pointer.
template <auto kHook, typename Result, typename... Arguments>
Result CallNext(const char* name, Arguments... arguments) {
  static std::atomic<void*> next;
  if (next == nullptr) next = FindNext(name);
  return reinterpret_cast<Result (*)(Arguments...)>(next.load())(arguments...);
}

// libstdc++'s own would use the processor's generator. It is out of reach if dlopen has brought it.
unsigned DrawFromDevice(const char* name, void* device) {
  using Draw = unsigned(void*);
  static std::atomic<Draw*> draw;
  if (draw == nullptr) {
    void* next = Serve(Service::kIsSeeded) == 1 ? nullptr : dlsym(RTLD_NEXT, name);
    draw = next != nullptr ? reinterpret_cast<Draw*>(next) : +[](void*) {
      unsigned number = 0;
      while (getrandom(&number, sizeof number, 0) < 0 && errno == EINTR) continue;
      return number;
    };
  }
  return draw.load()(device);
}

}  // namespace

// The hooks have names of their own, since libc's headers declare theirs in several ways. On
// x86-64, open's optional mode can be taken and passed on like any other argument.
#define LOCKSTEP_HOOK(Result, name, parameters)                            \
  [[gnu::visibility("default")]] Result Hook_##name parameters asm(#name); \
  Result Hook_##name parameters

#define LOCKSTEP_OPEN(name)                                                             \
  LOCKSTEP_HOOK(int, name, (const char* path, int flags, mode_t mode)) {                \
    const int stream = OpenRandom(path, flags);                                         \
    return stream >= 0 ? stream : CallNext<Hook_##name, int>(#name, path, flags, mode); \
  }

#define LOCKSTEP_OPENAT(name)                                                                   \
  LOCKSTEP_HOOK(int, name, (int folder, const char* path, int flags, mode_t mode)) {            \
    const int stream = OpenRandom(path, flags);                                                 \
    return stream >= 0 ? stream : CallNext<Hook_##name, int>(#name, folder, path, flags, mode); \
  }

#define LOCKSTEP_FOPEN(name)                                                                     \
  LOCKSTEP_HOOK(FILE*, name, (const char* path, const char* mode)) {                             \
    const int stream = mode[0] == 'r' ? OpenRandom(path, O_RDONLY | O_CLOEXEC) : -1;             \
    return stream >= 0 ? fdopen(stream, mode) : CallNext<Hook_##name, FILE*>(#name, path, mode); \
  }

#define LOCKSTEP_STAT(name)                                            \
  LOCKSTEP_HOOK(int, name, (long a, long b, long c, long d, long e)) { \
    StampFiles();                                                      \
    return CallNext<Hook_##name, int>(#name, a, b, c, d, e);           \
  }

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier,
// misc-use-internal-linkage)
LOCKSTEP_HOOK(unsigned, _ZNSt13random_device9_M_getvalEv, (void* device)) {
  return DrawFromDevice("_ZNSt13random_device9_M_getvalEv", device);  // std::random_device's ()
}
LOCKSTEP_OPEN(open)
LOCKSTEP_OPEN(open64)
LOCKSTEP_OPEN(__open_2)
LOCKSTEP_OPEN(__open64_2)
LOCKSTEP_OPENAT(openat)
LOCKSTEP_OPENAT(openat64)
LOCKSTEP_FOPEN(fopen)
LOCKSTEP_FOPEN(fopen64)
LOCKSTEP_STAT(stat)
LOCKSTEP_STAT(stat64)
LOCKSTEP_STAT(lstat)
LOCKSTEP_STAT(lstat64)
LOCKSTEP_STAT(fstat)
LOCKSTEP_STAT(fstat64)
LOCKSTEP_STAT(fstatat)
LOCKSTEP_STAT(fstatat64)
LOCKSTEP_STAT(statx)
LOCKSTEP_STAT(__xstat)
LOCKSTEP_STAT(__xstat64)
LOCKSTEP_STAT(__lxstat)
LOCKSTEP_STAT(__lxstat64)
LOCKSTEP_STAT(__fxstat)
LOCKSTEP_STAT(__fxstat64)
LOCKSTEP_STAT(__fxstatat)
LOCKSTEP_STAT(__fxstatat64)
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier, misc-use-internal-linkage)

}  // namespace lockstep::shim
