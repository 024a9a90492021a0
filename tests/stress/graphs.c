// Random graphs of threads and processes that pass messages, to a plan drawn from $SEED.
//
// The plan is a list of rounds, each at a known instant. In a round a few nodes wake by a timeout,
// and messages spread from them along a random tree. Every other node of the round is waiting with
// a timeout just beyond the instant. So each wait must end at exactly its round's instant, and in
// the planned way. Graphs follow one another until $WAITS waits have been made.
#include <sys/timerfd.h>

#include "tests/stress/mail.h"

enum { kMostNodes = 24, kRounds = 300, kNoSender = -1 };

typedef struct {
  bool takes_part;
  int sender;
  Transport transport;
  unsigned choice;
} Part;

typedef struct {
  long instant;
  Part parts[kMostNodes];
} Round;

static unsigned short random_state[3];
static long graph_number;
static int nodes;
static int process_of[kMostNodes];
static Round rounds[kRounds];
static Mailbox* mailboxes;

// POSIX fixes nrand48's sequence, so a seed means the same plan everywhere.
static int Below(int bound) { return (int)(nrand48(random_state) % bound); }

static int PlanRound(Round* round) {
  int members[kMostNodes];
  const int count = 1 + Below(nodes);
  for (int i = 0; i < count; ++i) {
    int node = Below(nodes);
    while (round->parts[node].takes_part) node = (node + 1) % nodes;
    members[i] = node;
    // Favouring the latest member makes long chains as well as wide trees.
    const int sender = i == 0 || Below(10) == 0 ? kNoSender : members[Below(2) ? i - 1 : Below(i)];
    const bool is_local = sender == kNoSender || process_of[sender] == process_of[node];
    const Transport transport = Below(is_local ? kTransports : kPrivateFutex);
    round->parts[node] = (Part){true, sender, transport, Below(1 << 30)};
  }
  return count;
}

// Returns the number of waits in the plan.
static long PlanGraph(void) {
  nodes = 2 + Below(kMostNodes - 1);
  const int processes = 1 + Below(nodes);
  for (int node = 0; node < nodes; ++node) process_of[node] = Below(processes);
  long waits = 0;
  long instant = Now();
  for (Round* round = rounds; round < rounds + kRounds; ++round) {
    instant += (1L + Below(Below(2) ? 2 : 100000)) * kMillisecond;
    *round = (Round){instant};
    waits += PlanRound(round);
  }
  return waits;
}

// Returns whether the poll timed out instead.
static bool MissesTimer(long instant) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  OK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = Timespec(instant)},
                     NULL));
  const bool missed = !OK(ppoll(READABLE(timer), 1, NANOSECONDS(instant + 1 - Now()), NULL));
  close(timer);
  return missed;
}

static void Await(int node, const Round* round) {
  const Part* part = &round->parts[node];
  const bool due = part->sender != kNoSender;
  bool arrived = false;
  if (!due && part->choice % 7 < 3) {
    OK(nanosleep(NANOSECONDS(round->instant - Now()), NULL));
  } else if (!due && part->choice % 7 == 3) {
    CHECK(!MissesTimer(round->instant));
  } else {
    arrived = Receive(&mailboxes[node], part->transport, part->choice, round->instant, due);
  }
  const long error = Now() - round->instant;
  if (arrived == due && error == 0) return;
  fprintf(stderr, "graph %ld, round %td, node %d, transport %d, choice %u: %s, %+ld ns off\n",
          graph_number, round - rounds, node, part->transport, part->choice,
          arrived == due ? "wrong time"
          : due          ? "false timeout"
                         : "false wake",
          error);
  kill(case_pid, SIGTERM);
  _exit(1);
}

static void* RunNode(void* argument) {
  const int node = (int)(long)argument;
  ClaimMailbox(&mailboxes[node]);
  for (const Round* round = rounds; round < rounds + kRounds; ++round) {
    if (!round->parts[node].takes_part) continue;
    Await(node, round);
    if (round->parts[node].choice % 97 == 0) Compute(kMillisecond / 5);
    for (int to = 0; to < nodes; ++to) {
      const Part* part = &round->parts[to];
      if (part->takes_part && part->sender == node) Send(&mailboxes[to], part->transport);
    }
  }
  return NULL;
}

static void RunProcess(int process) {
  pthread_t threads[kMostNodes];
  int count = 0;
  for (long node = 0; node < nodes; ++node) {
    if (process_of[node] != process) continue;
    CHECK_EQ(pthread_create(&threads[count++], NULL, RunNode, (void*)node), 0);
  }
  while (count > 0) Join(threads[--count]);
}

static void RunGraph(void) {
  mailboxes = Shared(nodes * sizeof *mailboxes);
  for (int node = 0; node < nodes; ++node) OpenMailbox(&mailboxes[node]);
  for (int process = 0; process < nodes; ++process) {
    CHILD { RunProcess(process); }
  }
  for (int status; wait(&status) > 0;) CHECK_EQ(status, 0);
}

CASE(Graphs) {
  const long seed = atol(getenv("SEED"));
  memcpy(random_state, &seed, sizeof random_state);
  for (long left = atol(getenv("WAITS")); left > 0; ++graph_number) {
    left -= PlanGraph();
    CHILD { RunGraph(); }
    CHECK_EQ(Reap(last_child), 0);
  }
}
