// Tests of installs: `./dev install`'s archive, the two packages, the man page and shell
// completion.
#ifndef TESTS_INSTALL_USER_H_
#define TESTS_INSTALL_USER_H_

#include "tests/support/confined.h"

namespace lockstep::tests {

// With no privileges, and without Bazel's variables, which would lead back to the build tree. The
// command may start with NAME=VALUE words.
inline Completed AsAUser(const Words& command) {
  return Execute(Words{"env", "-i", "PATH=/usr/bin:/bin"} + command,
                 {.directory = "/", .before_exec = BecomeOrdinaryUser});
}

}  // namespace lockstep::tests

#endif  // TESTS_INSTALL_USER_H_
