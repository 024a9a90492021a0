// Sleeps for an hour, and prints what would show that it was started in an unusual way.
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

extern char** environ;

void UseLibrary(void);

int main(void) {
#ifdef WITH_LIBRARY
  UseLibrary();
#endif
  const time_t began = time(NULL);
  for (int i = 0; i < 60; ++i) sleep(60);
  char path[PATH_MAX] = "";
  if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return 1;
  printf("%s slept %ld s\n", strrchr(path, '/') + 1, (long)(time(NULL) - began));
  for (char** entry = environ; *entry; ++entry) {
    if (strstr(*entry, "LOCKSTEP_WORLD") || strstr(*entry, "liblockstep")) puts(*entry);
  }
  unsigned long drawn[2];
  FILE* device = fopen("/dev/urandom", "r");
  if (fread(drawn, sizeof *drawn, 1, device) != 1 || getentropy(drawn + 1, sizeof *drawn)) return 1;
  printf("%lx %lx\n", drawn[0], drawn[1]);
  return fclose(device);
}
