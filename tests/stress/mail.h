// The ways in which one node of the stress test can pass a message to another.
#ifndef TESTS_STRESS_MAIL_H_
#define TESTS_STRESS_MAIL_H_

#include <semaphore.h>

#include "tests/support/channels.h"

typedef enum {
  kPipe,
  kEventfd,
  kToTerminal,
  kFromTerminal,
  kUnixStream,
  kUnixDatagram,
  kUdp,
  kTcp,
  kSharedFutex,
  kSignal,
  kPrivateFutex,  // Only within a process, and therefore last.
  kTransports,
} Transport;

enum { kDescriptorTransports = kSharedFutex };

// Lives in shared memory.
typedef struct {
  Pair channels[kDescriptorTransports];
  sem_t between_processes;
  sem_t within_process;
  pid_t process;
  pid_t thread;
  int epoll;
} Mailbox;

void OpenMailbox(Mailbox* box);   // Before any node starts.
void ClaimMailbox(Mailbox* box);  // In the thread that will receive.

void Send(Mailbox* to, Transport transport);

// Waits in a way that `choice` picks, and returns false at the deadline. If the message is due,
// the timeout is the least that the call can express beyond `instant`; otherwise it is `instant`.
bool Receive(Mailbox* box, Transport transport, unsigned choice, long instant, bool due);

#endif  // TESTS_STRESS_MAIL_H_
