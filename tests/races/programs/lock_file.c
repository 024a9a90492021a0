// Two processes look for a lock file, and make it if there is none.
#include <fcntl.h>

#include "tests/races/programs/race.h"

static void Lead(void) {
  if (access("lock", F_OK) == 0) return;
  if (open("lock", O_WRONLY | O_CREAT | (fixed ? O_EXCL : 0), 0600) < 0) return;
  Expect(symlink("lock", "leader") == 0, "both processes hold the lock");
}

int main(int count, char** words) {
  ReadKind(count, words);
  InTwoProcesses(Lead, Lead);
  return 0;
}
