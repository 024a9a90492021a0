#ifndef TESTS_RACES_COMMANDS_H_
#define TESTS_RACES_COMMANDS_H_

#include "tests/support/support.h"

namespace lockstep::tests {

inline std::string Program(const std::string& name) { return DataPath("tests/races/" + name); }

inline Completed Shell(const Words& flags, const std::string& script, const Options& options = {}) {
  return Execute(InWorld({"sh", "-c", script}, flags), options);
}

}  // namespace lockstep::tests

#endif  // TESTS_RACES_COMMANDS_H_
