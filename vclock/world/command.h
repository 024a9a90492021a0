// What a world runs, and on which clock.
#ifndef VCLOCK_WORLD_COMMAND_H_
#define VCLOCK_WORLD_COMMAND_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "vclock/page/instant.h"

namespace lockstep::vclock {

struct Command {
  std::vector<std::string> arguments;  // The first is looked up on PATH unless it has a slash.
  std::vector<std::string> extra_environment;  // NAME=VALUE, over the inherited environment.
  std::string directory;                       // Empty: ours. Entered before the lookup.
  std::array<int, 3> stdio = {0, 1, 2};
  bool line_buffered = false;      // C's standard output is line-buffered, and Python's unbuffered.
  bool own_process_group = false;  // Keeps the terminal's Ctrl-C from reaching the command.
};

// The clock of a command and its descendants, against the world's. On the host's clock only `boot`
// has an effect.
struct NodeClock {
  int64_t drift = 0;  // In parts per billion, from the boot on.
  Duration offset{};
  Duration boot{};  // From World::Spawn() to the start of the program.
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_COMMAND_H_
