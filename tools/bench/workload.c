// The programs that clock_bench times. Usage: workload NAME COUNT [NODES]
//
// Each prints one line of figures, and exits 0 only if its virtual time was exact. Real time is
// taken from the processor's time-stamp counter, the one clock that nothing here virtualises, so
// that start-up and tear-down stay out of the figures.
#include <errno.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kMillisecond = 1000000, kSecond = 1000000000, kReadsPerSleep = 1000 };

// Shared by all of a workload's processes.
static struct {
  long operations;
  long ticks;
  long elapsed;
  long expected;
  atomic_long lost;  // Timeouts that fired falsely, and other plainly wrong results.
  atomic_long late;  // Messages that took any time at all.
  atomic_int turn;
}* result;

static long count;
static long nodes;

static long Must(long value, const char* call) {
  if (value < 0) {
    perror(call);
    exit(2);
  }
  return value;
}

static long Ticks(void) { return (long)__builtin_ia32_rdtsc(); }

static long Read(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

static long Now(void) { return Read(CLOCK_MONOTONIC); }

static struct timespec Timespec(long nanoseconds) {
  return (struct timespec){nanoseconds / kSecond, nanoseconds % kSecond};
}

static void SleepMillisecond(void) { nanosleep(&(struct timespec){0, kMillisecond}, NULL); }

static void SleepUntil(long instant) {
  const struct timespec deadline = Timespec(instant);
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
}

static void Begin(void) {
  result->elapsed = -Now();
  result->ticks = -Ticks();
}

static void End(long operations, long expected) {
  result->ticks += Ticks();
  result->elapsed += Now();
  result->operations = operations;
  result->expected = expected;
}

static void TakeTurns(int mine) {
  for (long i = 0; i < count; ++i) {
    while (result->turn != mine) syscall(SYS_futex, &result->turn, FUTEX_WAIT, !mine, NULL);
    result->turn = !mine;
    syscall(SYS_futex, &result->turn, FUTEX_WAKE, 1);
  }
}

// F, the unit of the other figures: a futex round trip between two processes.
static void Futex(void) {
  if (Must(fork(), "fork") == 0) {
    TakeTurns(1);
    _exit(0);
  }
  Begin();
  TakeTurns(0);
  End(count, 0);
}

// Only the reads are timed, so that the host's figure leaves out its real sleeps.
static void Reads(void) {
  const long batches = count / kReadsPerSleep;
  long reading = 0;
  Begin();
  for (long batch = 0, previous = 0; batch < batches; ++batch) {
    reading -= Ticks();
    for (int i = 0; i < kReadsPerSleep; ++i) {
      const long now = Now();
      if (now < previous) ++result->lost;
      previous = now;
    }
    reading += Ticks();
    SleepMillisecond();
  }
  End(batches * kReadsPerSleep, batches * kMillisecond);
  result->ticks = reading;
}

static void Sleeps(void) {
  Begin();
  for (long i = 0; i < count; ++i) SleepMillisecond();
  End(count, count * kMillisecond);
}

static void ConditionWaits(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  Begin();
  for (long i = 0; i < count; ++i) {
    const struct timespec deadline = Timespec(Read(CLOCK_REALTIME) + kMillisecond);
    if (pthread_cond_timedwait(&never, &mutex, &deadline) != ETIMEDOUT) ++result->lost;
  }
  End(count, count * kMillisecond);
}

static void TimerTicks(void) {
  const int timer = (int)Must(timerfd_create(CLOCK_MONOTONIC, 0), "timerfd_create");
  const struct itimerspec period = {Timespec(kMillisecond), Timespec(kMillisecond)};
  Begin();
  Must(timerfd_settime(timer, 0, &period, NULL), "timerfd_settime");
  for (long i = 0, expirations; i < count; ++i) {
    Must(read(timer, &expirations, sizeof expirations), "read");
    if (expirations != 1) ++result->lost;
  }
  End(count, count * kMillisecond);
}

typedef struct {
  int socket;
  struct sockaddr_in address;
} Port;

static Port OpenPort(void) {
  Port port = {(int)Must(socket(AF_INET, SOCK_DGRAM, 0), "socket"),
               {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
  socklen_t size = sizeof port.address;
  Must(bind(port.socket, &port.address, size), "bind");
  Must(getsockname(port.socket, &port.address, &size), "getsockname");
  return port;
}

static void SendStamp(const Port* from, const Port* to) {
  const long stamp = Now();
  Must(sendto(from->socket, &stamp, sizeof stamp, 0, &to->address, sizeof to->address), "sendto");
}

static void ReceiveStamp(const Port* port) {
  long stamp;
  Must(recv(port->socket, &stamp, sizeof stamp, 0), "recv");
  if (stamp != Now()) ++result->late;
}

static bool ReceiveStampBy(const Port* port, long deadline) {
  const long left = deadline - Now();
  const struct timespec timeout = Timespec(left > 0 ? left : 0);
  struct pollfd readable = {port->socket, POLLIN};
  if (Must(ppoll(&readable, 1, &timeout, NULL), "ppoll") == 0) return false;
  ReceiveStamp(port);
  return true;
}

// The echo takes 1 ms, and is given 5.
static void Pings(void) {
  const Port client = OpenPort();
  const Port echo = OpenPort();
  if (Must(fork(), "fork") == 0) {
    for (long i = 0; i < count; ++i) {
      ReceiveStamp(&echo);
      SleepMillisecond();
      SendStamp(&echo, &client);
    }
    _exit(0);
  }
  Begin();
  for (long i = 0; i < count; ++i) {
    SendStamp(&client, &echo);
    if (!ReceiveStampBy(&client, Now() + 5L * kMillisecond)) {
      ++result->lost;
      ReceiveStamp(&client);
    }
  }
  End(count, count * kMillisecond);
}

// One process of a TDMA ring. A frame lasts a second; in its slot, a node sends to the next.
typedef struct {
  Port own;
  Port next;
  long first_slot;
  atomic_long heard;
} Node;

// The slot after the last frame is for listening only.
static void PollingNode(Node* node) {
  for (long frame = 0; frame <= count; ++frame) {
    while (ReceiveStampBy(&node->own, node->first_slot + frame * kSecond)) ++node->heard;
    if (frame < count) SendStamp(&node->own, &node->next);
  }
}

static void* Listen(void* argument) {
  for (Node* node = argument;; ++node->heard) ReceiveStamp(&node->own);
  return NULL;
}

static void ThreadedNode(Node* node) {
  pthread_t listener;
  errno = pthread_create(&listener, NULL, Listen, node);
  Must(-errno, "pthread_create");
  for (long frame = 0; frame <= count; ++frame) {
    SleepUntil(node->first_slot + frame * kSecond);
    if (frame < count) SendStamp(&node->own, &node->next);
  }
}

static void Ring(void (*run)(Node*)) {
  const long slot = kSecond / nodes;
  const long start = Now() + nodes * kSecond;  // Leaves faketime the time to start every node.
  const Port first = OpenPort();
  Node node = {.next = first};
  for (long id = 0; id < nodes; ++id) {
    node.own = node.next;
    node.next = id + 1 < nodes ? OpenPort() : first;
    node.first_slot = start + id * slot + slot / 2;
    if (Must(fork(), "fork") == 0) {
      run(&node);
      result->lost += count - node.heard;
      _exit(0);
    }
    if (id > 0) close(node.own.socket);
  }
  SleepUntil(start);
  Begin();
  SleepUntil(start + count * kSecond);
  End(count * nodes, count * kSecond);
}

static void PollingRing(void) { Ring(PollingNode); }
static void ThreadedRing(void) { Ring(ThreadedNode); }

static const struct {
  const char* name;
  void (*run)(void);
} workloads[] = {
    {"futex", Futex}, {"read", Reads},        {"sleep", Sleeps},      {"cond", ConditionWaits},
    {"ping", Pings},  {"nodes", PollingRing}, {"recv", ThreadedRing}, {"timerfd", TimerTicks},
};

static int Run(void (*workload)(void)) {
  result = mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Must((long)result, "mmap");
  workload();
  for (int status; wait(&status) > 0;) result->lost += status != 0;
  printf("operations=%ld ticks=%ld elapsed=%ld expected=%ld lost=%ld late=%ld\n",
         result->operations, result->ticks, result->elapsed, result->expected, result->lost,
         result->late);
  return result->elapsed != result->expected || result->lost || result->late;
}

int main(int argc, char** argv) {
  count = argc > 2 ? atol(argv[2]) : 0;
  nodes = argc > 3 ? atol(argv[3]) : 10;
  for (size_t i = 0; count > 0 && nodes > 0 && i < sizeof workloads / sizeof *workloads; ++i) {
    if (strcmp(argv[1], workloads[i].name) == 0) return Run(workloads[i].run);
  }
  fputs("Usage: workload futex|read|sleep|cond|ping|timerfd|nodes|recv COUNT [NODES]\n", stderr);
  return 2;
}
