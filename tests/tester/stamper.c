// Usage: stamper READS [THRESHOLD]
// For each input it reads the clock that often, and prints "pong". With a threshold in nanoseconds,
// it does so only if the clock, read after that, is at least so far past the input before.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

int main(int count, char** words) {
  if (count < 2) return 2;
  const long reads = strtol(words[1], NULL, 10);
  const long threshold = count > 2 ? strtol(words[2], NULL, 10) : 0;
  long last = Now();
  for (char line[64]; fgets(line, sizeof line, stdin) != NULL;) {
    const long arrived = Now();
    for (long i = 0; i < reads; ++i) {
      Now();
      if (i == reads / 2) fprintf(stderr, "%*s\n", 100000, "more than a pipe holds");
    }
    if (Now() - last >= threshold) puts("pong");
    last = arrived;
  }
  return 0;
}
