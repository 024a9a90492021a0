// Workloads of processes that send each other the time over UDP.
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#include "tools/bench/workloads/workload.h"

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
void Pings(void) {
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

static volatile sig_atomic_t announced;

static void Announce(int number) { announced = number == SIGIO; }

static void ReceiveAnnounced(const Port* port) {
  sigset_t io;
  sigset_t others;
  sigemptyset(&io);
  sigaddset(&io, SIGIO);
  sigprocmask(SIG_BLOCK, &io, &others);
  Must(sigaction(SIGIO, &(struct sigaction){.sa_handler = Announce}, NULL), "sigaction");
  Must(fcntl(port->socket, F_SETOWN, getpid()), "fcntl");
  Must(fcntl(port->socket, F_SETFL, O_ASYNC), "fcntl");
  for (long i = 0; i < count; ++i) {
    while (!announced) sigsuspend(&others);
    announced = false;
    ReceiveStamp(port);
  }
}

// A message each millisecond, of which the receiver learns by SIGIO. The nodes only sleep.
void AnnouncedMessages(void) {
  const Port sender = OpenPort();
  const Port receiver = OpenPort();
  const long start = Now() + kSecond;
  for (long id = 0; id <= nodes; ++id) {
    if (Must(fork(), "fork") > 0) continue;
    if (id == nodes) ReceiveAnnounced(&receiver);
    SleepUntil(start + count * kMillisecond + kSecond);
    _exit(0);
  }
  SleepUntil(start);
  Begin();
  for (long i = 0; i < count; ++i) {
    SendStamp(&sender, &receiver);
    SleepMillisecond();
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
  StartThread(Listen, node);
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

void PollingRing(void) { Ring(PollingNode); }
void ThreadedRing(void) { Ring(ThreadedNode); }
