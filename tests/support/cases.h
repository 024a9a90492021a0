// For C programs made of tiny cases, one behaviour each: `PROGRAM CASE native|virtual`.
//
// A case runs on the bare kernel, which shows that it expects the right thing, and in a world,
// where every time must be exact. Times are in units from the start of the case. A unit is 20 ms
// natively and about ten minutes in a world. case_runner.cc runs each case in every setting.
//
//   CASE(DataEndsAPoll) {
//     const Pair pipe = Pipe();
//     WriteAt(1, pipe.out);
//     CHECK_EQ(poll(READABLE(pipe.in), 1, Milliseconds(kLong)), 1);
//     AT(1);
//   }
#ifndef TESTS_SUPPORT_CASES_H_
#define TESTS_SUPPORT_CASES_H_

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct Case {
  const char* name;
  void (*run)(void);
  bool world_only;     // The kernel alone behaves otherwise.
  bool dynamic_only;   // Makes no sense in a static program.
  bool by_name_only;   // Started by another case or by a test, not by the runner.
  const char* flags;   // For `lockstep run`.
  const char* notice;  // Part of the one line that Lockstep must print; else it must print none.
  struct Case* next;
} Case;

void Register(Case* entry);

// Any further arguments set fields of Case.
#define CASE(title, ...)                                               \
  static void title(void);                                             \
  __attribute__((constructor)) static void Register##title(void) {     \
    static Case entry = {.name = #title, .run = title, ##__VA_ARGS__}; \
    Register(&entry);                                                  \
  }                                                                    \
  static void title(void)

// The words that start another case of this program, which keeps this one's start time.
char** CommandFor(const char* name);
void Exec(const char* name);

// Time.

enum { kMillisecond = 1000000, kSecond = 1000000000 };

// A timeout, in units, that the most loaded machine does not reach.
enum { kLong = 1000 };

extern bool in_world;

long Units(double units);  // In nanoseconds, as is every `long` time here.
int Milliseconds(double units);
long Read(clockid_t clock);
long Now(void);
long Elapsed(void);
struct timespec Timespec(long nanoseconds);
struct timeval Timeval(long nanoseconds);
long FromTimespec(struct timespec time);
long FromTimeval(struct timeval time);

// Pointers that last to the end of the enclosing block.
#define NANOSECONDS(count) ((struct timespec[]){Timespec(count)})
#define SPAN(units) NANOSECONDS(Units(units))
#define DEADLINE(clock, units) NANOSECONDS(Read(clock) + Units(units))
#define TIMEVAL(units) ((struct timeval[]){Timeval(Units(units))})
#define SCHEDULE(first, period) (&(struct itimerspec){*SPAN(period), *SPAN(first)})
#define READABLE(fd) (&(struct pollfd){fd, POLLIN})

void Sleep(double units);
void SleepUntil(double units);

// Sleeps until then. Natively it also waits for the case's main thread to block, so that what the
// caller does next finds it in its wait however loaded the machine is.
void Reach(double units);

// Uses this much CPU time, without blocking or reading a virtual clock.
void Compute(long nanoseconds);

// Checks. A failure prints its place and exits 1.

#define STRING_OF(x) #x
#define PLACE_OF(line, text) __FILE__ ":" STRING_OF(line) ": " text
#define PLACE(text) PLACE_OF(__LINE__, text)

long CheckRange(long value, long low, long high, const char* place);
void CheckEqual(long value, long expected, const char* place);
void CheckFails(long result, int error, const char* place);
void CheckElapsed(long expected, long native_slack, const char* place);
void CheckLeft(long left, long expected, long total, const char* place);

#define CHECK(...) CheckEqual(!!(__VA_ARGS__), true, PLACE(#__VA_ARGS__))
#define CHECK_EQ(value, expected) CheckEqual((long)(value), (long)(expected), PLACE(#value))
#define CHECK_RANGE(value, low, high) CheckRange(value, low, high, PLACE(#value))
#define CHECK_FAILS(call, error) CheckFails((long)(call), error, PLACE(#call))
#define OK(...) CheckRange(__VA_ARGS__, 0, __LONG_MAX__, PLACE(#__VA_ARGS__))

// In a world, exactly this; natively, at least this.
#define CHECK_EXACT(value, expected) \
  CheckRange(value, expected, in_world ? (expected) : __LONG_MAX__, PLACE(#value))

// In a world it is now exactly this time. Natively it is no earlier, and less than kLong.
#define AT(units) CheckElapsed(Units(units), 0, PLACE("the time"))

// The same, for timeouts that the kernel counts in ticks, and so may end up to a tick early.
#define AT_TICK(units) CheckElapsed(Units(units), 10L * kMillisecond, PLACE("the time"))

// In a world exactly `units` are left. Natively, some part of `total` is.
#define CHECK_LEFT(left, units, total) CheckLeft(left, Units(units), Units(total), PLACE(#left))

// Other threads and processes. A case ends by waiting for its children, which must all exit 0.

extern pid_t case_pid;
extern pid_t last_child;

pid_t Fork(void);

// Runs the block that follows in a child process.
#define CHILD for (const bool in_child = Fork() == 0; in_child; _exit(0))

int Reap(pid_t child);  // Returns the exit code, or 128 + the signal.
pthread_t Thread(void (*run)(void));
pthread_t ThreadAt(double units, void (*run)(void));
void Join(pthread_t thread);

// Memory that children share.
void* Shared(size_t size);

// Descriptors.

typedef struct {
  int in;
  int out;
} Pair;

Pair Pipe(void);
void Put(int fd);   // Writes a byte.
void Take(int fd);  // Reads one.
void Fill(int fd);  // Writes until a write would block.
void WriteAt(double units, int fd);

// Signals.

extern atomic_int caught;

void Handle(int number, void (*handler)(int), int flags);
void Catch(int number, int flags);  // With a handler that counts in `caught`.
sigset_t* SetOf(int number);        // Valid until the thread's next call.
void Block(int number);
void SignalAt(double units, int number);

// Catches SIGUSR1 with these flags, and has it sent then.
void InterruptAt(double units, int flags);

// A system call that bypasses libc, as Go makes them. Returns -errno on failure.
long Inline(long number, long a, long b, long c, long d);

#endif  // TESTS_SUPPORT_CASES_H_
