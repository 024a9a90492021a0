// Two processes add to a number in a file, and do not lock it.
#include <fcntl.h>
#include <sys/file.h>

#include "tests/races/programs/race.h"

static int Visits(int file) {
  int visits = 0;
  Must(pread(file, &visits, sizeof visits, 0));
  return visits;
}

static void Visit(void) {
  const int file = (int)Must(open("visits", O_RDWR | O_CREAT, 0600));
  if (fixed) Must(flock(file, LOCK_EX));
  const int visits = Visits(file) + 1;
  Must(pwrite(file, &visits, sizeof visits, 0));
  close(file);
}

int main(int count, char** words) {
  ReadKind(count, words);
  InTwoProcesses(Visit, Visit);
  Expect(Visits((int)Must(open("visits", O_RDONLY))) == 2, "a visit was not counted");
  return 0;
}
