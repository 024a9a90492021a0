// A neighbour outside the world that wakes every 10 to 50 us, and so preempts at any instruction.
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(void) {
  prctl(PR_SET_TIMERSLACK, 1);
  for (;;) usleep(10 + lrand48() % 41);
}
