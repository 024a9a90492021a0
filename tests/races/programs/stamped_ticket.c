// A ticket's number is read and then raised, with only a look at the clock between.
#include <stdatomic.h>

#include "tests/races/programs/race.h"

static atomic_int next;
static atomic_long drawn_at[2];

static void Draw(void) {
  const int number = fixed ? next++ : next;
  drawn_at[number] = Now();
  if (!fixed) next = number + 1;
}

int main(int count, char** words) {
  ReadKind(count, words);
  InTwoThreads(Draw, Draw);
  Expect(next == 2, "two tickets have one number");
  return 0;
}
