#include "tests/stress/mail.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/signalfd.h>

void OpenMailbox(Mailbox* box) {
  const int counter = OK(eventfd(0, 0));
  const Pair terminal = TerminalPair();
  box->channels[kPipe] = Pipe();
  box->channels[kEventfd] = (Pair){counter, counter};
  box->channels[kToTerminal] = terminal;
  box->channels[kFromTerminal] = (Pair){terminal.out, terminal.in};
  box->channels[kUnixStream] = UnixPair(SOCK_STREAM);
  box->channels[kUnixDatagram] = UnixPair(SOCK_DGRAM);
  box->channels[kUdp] = UdpPair();
  box->channels[kTcp] = TcpPair();
  sem_init(&box->between_processes, true, 0);
  sem_init(&box->within_process, false, 0);
}

void ClaimMailbox(Mailbox* box) {
  Catch(SIGUSR1, 0);
  Block(SIGUSR1);
  box->process = getpid();
  box->thread = gettid();
  box->epoll = OK(epoll_create1(0));
  for (int i = 0; i < kDescriptorTransports; ++i) {
    OK(epoll_ctl(box->epoll, EPOLL_CTL_ADD, box->channels[i].in, &(struct epoll_event){EPOLLIN}));
  }
}

// TCP carries a message as two writes, to tempt Nagle's algorithm.
static int PartsOf(Transport transport) { return transport == kTcp ? 2 : 1; }

static sem_t* SemaphoreOf(Mailbox* box, Transport transport) {
  return transport == kSharedFutex ? &box->between_processes : &box->within_process;
}

void Send(Mailbox* to, Transport transport) {
  if (transport == kSignal) {
    OK(tgkill(to->process, to->thread, SIGUSR1));
  } else if (transport == kSharedFutex || transport == kPrivateFutex) {
    OK(sem_post(SemaphoreOf(to, transport)));
  } else if (transport == kEventfd) {
    OK(eventfd_write(to->channels[kEventfd].out, 1));
  } else {
    for (int part = 0; part < PartsOf(transport); ++part) Put(to->channels[transport].out);
  }
}

// The timeout in nanoseconds, microseconds and milliseconds. Instants are whole milliseconds apart.
typedef struct {
  struct timespec fine;
  struct timeval medium;
  int coarse;
} Timeout;

static Timeout TimeoutFor(long instant, bool due) {
  const long left = instant - Now();
  CHECK(left >= 0);
  return (Timeout){Timespec(left + due), Timeval(left + 1000L * due),
                   (int)(left / kMillisecond) + due};
}

static bool ReceiveSignal(unsigned choice, Timeout timeout) {
  if (choice % 3 == 0) return sigtimedwait(SetOf(SIGUSR1), NULL, &timeout.fine) == SIGUSR1;
  if (choice % 3 == 1) return ppoll(NULL, 0, &timeout.fine, SetOf(0)) == -1 && errno == EINTR;
  const int fd = OK(signalfd(-1, SetOf(SIGUSR1), 0));
  const bool arrived = OK(poll(READABLE(fd), 1, timeout.coarse));
  if (arrived) OK(read(fd, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)));
  close(fd);
  return arrived;
}

static bool AwaitReadable(const Mailbox* box, int fd, unsigned choice, Timeout timeout) {
  fd_set set;
  FD_ZERO(&set);
  FD_SET(fd, &set);
  switch (choice % 5) {
    case 0:
      return OK(poll(READABLE(fd), 1, timeout.coarse));
    case 1:
      return OK(ppoll(READABLE(fd), 1, &timeout.fine, NULL));
    case 2:
      return OK(Inline(SYS_poll, (long)READABLE(fd), 1, timeout.coarse, 0));
    case 3:
      return OK(select(fd + 1, &set, NULL, NULL, &timeout.medium));
    default:
      return OK(epoll_wait(box->epoll, &(struct epoll_event){0}, 1, timeout.coarse));
  }
}

static bool ReceivePart(const Mailbox* box, Transport transport, unsigned choice, Timeout timeout) {
  const int fd = box->channels[transport].in;
  const size_t size = transport == kEventfd ? sizeof(long) : 1;
  long data;
  if (transport >= kUnixStream && choice % 4 == 0) {
    OK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout.medium, sizeof timeout.medium));
    return (choice % 8 ? read(fd, &data, size) : Inline(SYS_read, fd, (long)&data, 1, 0)) > 0;
  }
  return AwaitReadable(box, fd, choice, timeout) && OK(read(fd, &data, size));
}

bool Receive(Mailbox* box, Transport transport, unsigned choice, long instant, bool due) {
  if (transport == kSignal) return ReceiveSignal(choice, TimeoutFor(instant, due));
  if (transport == kSharedFutex || transport == kPrivateFutex) {
    return !sem_clockwait(SemaphoreOf(box, transport), CLOCK_MONOTONIC, NANOSECONDS(instant + due));
  }
  for (int part = 0; part < PartsOf(transport); ++part) {
    if (!ReceivePart(box, transport, choice, TimeoutFor(instant, due))) return false;
  }
  return true;
}
