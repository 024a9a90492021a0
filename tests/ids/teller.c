// Prints what the kernel chooses for a program, a line each.
#include <sys/un.h>

#include "tests/ids/ports.h"

static void TellThread(void) { printf("%ld\n", syscall(SYS_gettid)); }

CASE(Ids, .by_name_only = true) {
  TellThread();
  Join(Thread(TellThread));
  CHILD {}
  printf("%d\n", last_child);
}

// Leaves TIME_WAIT at the port of either end.
static void ConnectTwice(int listener) {
  printf("%d\n", PortOf(listener));
  for (int first = 0; first < 2; ++first) {
    int ends[2] = {Socket(SOCK_STREAM)};
    OK(connect(ends[0], LOOPBACK(PortOf(listener))));
    ends[1] = OK(accept(listener, NULL, NULL));
    printf("%d\n", PortOf(ends[0]));
    close(ends[first]);
    CHECK_EQ(read(ends[1 - first], &(char){0}, 1), 0);
    close(ends[1 - first]);
  }
}

CASE(Ports, .by_name_only = true) {
  ConnectTwice(Listener());

  const int unbound = Socket(SOCK_STREAM);
  OK(listen(unbound, 1));
  ConnectTwice(unbound);

  const int finder = BoundSocket(SOCK_STREAM);
  const int found = PortOf(finder);
  close(finder);
  const int server = Socket(SOCK_STREAM);
  OK(bind(server, LOOPBACK(found)));
  OK(listen(server, 1));
  ConnectTwice(server);

  const int receiver = BoundSocket(SOCK_DGRAM);
  const int connected = Socket(SOCK_DGRAM);
  ConnectTo(connected, receiver);
  printf("%d\n%d\n", PortOf(receiver), PortOf(connected));

  const int local = OK(socket(AF_UNIX, SOCK_DGRAM, 0));
  struct sockaddr_un name = {AF_UNIX};
  OK(bind(local, (struct sockaddr*)&name, sizeof name.sun_family));
  OK(getsockname(local, (struct sockaddr*)&name, &(socklen_t){sizeof name}));
  printf("%s\n", &name.sun_path[1]);
}

CASE(FirstDatagram, .by_name_only = true) {
  const int sender = Socket(SOCK_DGRAM);
  OK(sendto(sender, "x", 1, 0, LOOPBACK(PortOf(BoundSocket(SOCK_DGRAM)))));
  printf("%d\n", PortOf(sender));
}

// Connects to the port that PEER names, and goes through the
// sequence far enough that its own port is no longer claimed.
CASE(Client, .by_name_only = true) {
  const int fd = Socket(SOCK_STREAM);
  OK(connect(fd, LOOPBACK(atoi(getenv("PEER")))));
  for (int count = 0; count < 300; ++count) close(BoundSocket(SOCK_STREAM));
  printf("%d\n", PortOf(fd));
  fflush(stdout);
  if (getenv("STAY") != NULL) pause();
}

// Finds a free port, and lets go of it.
CASE(Finder, .by_name_only = true) {
  const int fd = BoundSocket(SOCK_STREAM);
  const int port = PortOf(fd);
  close(fd);
  printf("%d\n", port);
  fflush(stdout);
  if (getenv("STAY") != NULL) pause();
}

CASE(Uuids, .by_name_only = true) {
  const char* paths[] = {"/proc/sys/kernel/random/uuid", "/proc/sys/kernel/random/boot_id"};
  for (int index = 0; index < 4; ++index) {
    char text[64] = "";
    CHECK_EQ(read(OK(open(paths[index / 2], O_RDONLY)), text, sizeof text), 37);
    fputs(text, stdout);
  }
}

static void Count(int number) { OK(write(STDOUT_FILENO, number == SIGUSR1 ? "1" : "2", 1)); }

// Prints a digit for each SIGUSR1 and SIGUSR2.
CASE(Signals, .by_name_only = true) {
  Handle(SIGUSR1, Count, 0);
  Handle(SIGUSR2, Count, 0);
  OK(kill(0, SIGUSR1));
  for (;;) pause();
}
