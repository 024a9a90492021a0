#include "tests/support/cases.h"

#include <sys/mman.h>

enum { kNativeUnit = 20 * kMillisecond };
static const long virtual_unit = 600123L * kMillisecond;  // Not whole seconds, so that sums carry.

bool in_world;
pid_t case_pid;
pid_t last_child;
atomic_int caught;

static Case* cases;
static char** arguments;
static long start;

void Register(Case* entry) {
  entry->next = cases;
  cases = entry;
}

char** CommandFor(const char* name) {
  static char start_text[24];
  static char* words[5];
  snprintf(start_text, sizeof start_text, "%ld", start);
  return memcpy(words, (char*[]){arguments[0], (char*)name, arguments[2], start_text, NULL},
                sizeof words);
}

void Exec(const char* name) { OK(execv(arguments[0], CommandFor(name))); }

long Units(double units) { return (long)(units * (double)(in_world ? virtual_unit : kNativeUnit)); }
int Milliseconds(double units) { return (int)(Units(units) / kMillisecond); }

long Read(clockid_t clock) {
  struct timespec now;
  OK(clock_gettime(clock, &now));
  return FromTimespec(now);
}

long Now(void) { return Read(CLOCK_MONOTONIC); }
long Elapsed(void) { return Now() - start; }

struct timespec Timespec(long nanoseconds) {
  return (struct timespec){nanoseconds / kSecond, nanoseconds % kSecond};
}

struct timeval Timeval(long nanoseconds) {
  return (struct timeval){nanoseconds / kSecond, nanoseconds % kSecond / 1000};
}

long FromTimespec(struct timespec time) { return time.tv_sec * kSecond + time.tv_nsec; }
long FromTimeval(struct timeval time) { return time.tv_sec * kSecond + time.tv_usec * 1000; }

void Sleep(double units) { OK(nanosleep(SPAN(units), NULL)); }

void SleepUntil(double units) {
  int error = EINTR;
  while (error == EINTR) {
    error =
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, NANOSECONDS(start + Units(units)), NULL);
  }
  CHECK_EQ(error, 0);
}

static bool MainThreadIsBlocked(void) {
  char text[128] = "";
  snprintf(text, sizeof text, "/proc/%d/stat", case_pid);
  const int fd = OK(open(text, O_RDONLY));
  OK(read(fd, text, sizeof text - 1));
  close(fd);
  return strchr("STZ", strrchr(text, ')')[2]);
}

void Reach(double units) {
  SleepUntil(units);
  while (!in_world && !MainThreadIsBlocked()) usleep(1000);
}

void Compute(long nanoseconds) {
  const long end = Read(CLOCK_THREAD_CPUTIME_ID) + nanoseconds;
  while (Read(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (volatile int i = 0; i < 20000; ++i) continue;
  }
}

long CheckRange(long value, long low, long high, const char* place) {
  if (low <= value && value <= high) return value;
  const char* error = strerror(errno);
  fprintf(stderr, "%s is %ld, expected %ld", place, value, low);
  if (high != low) fprintf(stderr, high == __LONG_MAX__ ? " or more" : " to %ld", high);
  fprintf(stderr, " (errno: %s)\n", error);
  exit(1);
}

void CheckEqual(long value, long expected, const char* place) {
  CheckRange(value, expected, expected, place);
}

void CheckFails(long result, int error, const char* place) {
  CheckEqual(result == -1 ? -errno : result, -error, place);
}

void CheckElapsed(long expected, long native_slack, const char* place) {
  if (in_world) {
    CheckEqual(Elapsed(), expected, place);
  } else {
    CheckRange(Elapsed(), expected - native_slack, Units(kLong) - 1, place);
  }
}

void CheckLeft(long left, long expected, long total, const char* place) {
  CheckRange(left, in_world ? expected : 1, in_world ? expected : total, place);
}

pid_t Fork(void) { return last_child = OK(fork()); }

int Reap(pid_t child) {
  int status;
  OK(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

typedef struct {
  double at;
  void (*run)(void);
} Errand;

static void* RunErrand(void* argument) {
  const Errand errand = *(Errand*)argument;
  free(argument);
  if (errand.at > 0) Reach(errand.at);
  errand.run();
  return NULL;
}

pthread_t ThreadAt(double units, void (*run)(void)) {
  Errand* errand = malloc(sizeof *errand);
  *errand = (Errand){units, run};
  pthread_t thread;
  CHECK_EQ(pthread_create(&thread, NULL, RunErrand, errand), 0);
  return thread;
}

pthread_t Thread(void (*run)(void)) { return ThreadAt(0, run); }
void Join(pthread_t thread) { CHECK_EQ(pthread_join(thread, NULL), 0); }

void* Shared(size_t size) {
  void* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  return memory;
}

Pair Pipe(void) {
  int ends[2];
  OK(pipe(ends));
  return (Pair){ends[0], ends[1]};
}

void Put(int fd) { CHECK_EQ(write(fd, "x", 1), 1); }
void Take(int fd) { CHECK_EQ(read(fd, &(char){0}, 1), 1); }

void Fill(int fd) {
  static const char block[4096];
  const int flags = OK(fcntl(fd, F_GETFL));
  OK(fcntl(fd, F_SETFL, flags | O_NONBLOCK));
  while (write(fd, block, sizeof block) > 0) continue;
  CHECK_EQ(errno, EAGAIN);
  OK(fcntl(fd, F_SETFL, flags));
}

void WriteAt(double units, int fd) {
  CHILD {
    Reach(units);
    Put(fd);
  }
}

void Handle(int number, void (*handler)(int), int flags) {
  OK(sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL));
}

static void Count(int number) {
  (void)number;
  ++caught;
}

void Catch(int number, int flags) { Handle(number, Count, flags); }

sigset_t* SetOf(int number) {
  static _Thread_local sigset_t set;
  sigemptyset(&set);
  if (number) sigaddset(&set, number);
  return &set;
}

void Block(int number) { OK(sigprocmask(SIG_BLOCK, SetOf(number), NULL)); }

void SignalAt(double units, int number) {
  CHILD {
    Reach(units);
    OK(kill(case_pid, number));
  }
}

void InterruptAt(double units, int flags) {
  Catch(SIGUSR1, flags);
  SignalAt(units, SIGUSR1);
}

long Inline(long number, long a, long b, long c, long d) {
  register long fourth __asm__("r10") = d;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(fourth)
                   : "rcx", "r11", "memory");
  return number;
}

static void List(void) {
  for (const Case* entry = cases; entry; entry = entry->next) {
    if (entry->by_name_only) continue;
    printf("%s\t%d\t%d\t%s\t%s\n", entry->name, entry->world_only, entry->dynamic_only,
           entry->flags ? entry->flags : "", entry->notice ? entry->notice : "");
  }
}

static void Run(const Case* entry) {
  in_world = strcmp(arguments[2], "virtual") == 0;
  start = arguments[3] ? atol(arguments[3]) : Now();
  case_pid = getpid();
  setlinebuf(stdout);
  entry->run();
  for (int status; TEMP_FAILURE_RETRY(wait(&status)) > 0;) CHECK_EQ(status, 0);
  if (!entry->by_name_only) puts("ok");
}

int main(int argc, char** argv) {
  arguments = argv;
  if (argc == 2 && strcmp(argv[1], "--list") == 0) {
    List();
    return 0;
  }
  for (const Case* entry = cases; entry && argc > 2; entry = entry->next) {
    if (strcmp(entry->name, argv[1]) == 0) {
      Run(entry);
      return 0;
    }
  }
  fprintf(stderr, "Usage: %s --list | CASE native|virtual\n", argv[0]);
  return 2;
}
