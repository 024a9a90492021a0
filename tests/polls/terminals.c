// A pty hands data over through a kernel worker, which shows in no thread's state.
#include "tests/support/channels.h"

CASE(NoTimeoutWhileATerminalCarriesTheAnswer) {
  enum { kRounds = 300 };
  const Pair terminal = TerminalPair();
  CHILD {
    for (int i = 0; i < kRounds; ++i) {
      Take(terminal.in);
      Put(terminal.in);
    }
  }
  for (int i = 0; i < kRounds; ++i) {
    Put(terminal.out);
    CHECK_EQ(poll(READABLE(terminal.out), 1, Milliseconds(kLong)), 1);
    Take(terminal.out);
  }
  AT(0);
}

CASE(NoTimeoutWhileATerminalCarriesMoreThanItsBuffer) {
  static char block[200000];
  const Pair terminal = TerminalPair();
  CHILD { CHECK_EQ(write(terminal.in, block, sizeof block), sizeof block); }
  for (size_t got = 0; got < sizeof block; got += OK(read(terminal.out, block, sizeof block))) {
    CHECK_EQ(poll(READABLE(terminal.out), 1, Milliseconds(kLong)), 1);
  }
  AT(0);
}
