// Usage: watchdog NANOSECONDS [spin]
// Prints "pong" that long after the latest input. It never calls fflush.
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { kSecond = 1000000000 };

static long Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

int main(int count, char** words) {
  if (count < 2) return 2;
  const long delay = strtol(words[1], NULL, 10);
  const struct timespec timeout = {delay / kSecond, delay % kSecond};
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  char bytes[64];
  while (read(STDIN_FILENO, bytes, sizeof bytes) > 0) {
    if (count > 2) {
      for (const long end = Now() + delay; Now() < end;) continue;
    } else if (delay > 0 && ppoll(&input, 1, &timeout, NULL) > 0) {
      continue;
    }
    printf("pong\n");
  }
  return 0;
}
