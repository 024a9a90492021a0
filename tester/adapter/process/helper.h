// Starts a program that works for the tester, in real time: a filter, or the host of FMUs.
#ifndef TESTER_ADAPTER_PROCESS_HELPER_H_
#define TESTER_ADAPTER_PROCESS_HELPER_H_

#include <string>
#include <vector>

namespace lockstep::adapter {

struct HelperCommand {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=VALUE entries that override ours.
  std::string directory;                 // Empty for ours.
  std::vector<int> descriptors;          // Become its descriptors 0, 1 and so on, in this order.
};

// Call it before the world starts, which then knows the helper for a stranger. The helper gets a
// process group of its own, out of reach of Ctrl-C. Returns 0 or an errno.
int SpawnHelper(HelperCommand command, int& pid);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_HELPER_H_
