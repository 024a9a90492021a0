// tron/ gives the online tester the interfaces of UPPAAL TRON, so that its users can keep their
// models, adapters and scripts. A Driver reaches one kind of adapter, which declares a Signature;
// online::Test does the testing; and the Printout writes what TRON would. Programs keep virtual
// time by asking the ClockServer, through their own client or through include/tron/timing.h. They
// were written for that and Lockstep does not start them, so there is no world and no shim here.
#ifndef TESTER_TRON_TRON_H_
#define TESTER_TRON_TRON_H_

#include <string>
#include <vector>

namespace lockstep::tron {

struct FlagHelp {
  std::string name;
  std::string value_name;  // Empty for a switch.
  std::string help;
};
std::vector<FlagHelp> FlagHelps();

// Does what `tron WORDS` would, and returns the exit code. After an interrupt it raises the signal.
int Main(const std::vector<std::string>& words);

}  // namespace lockstep::tron

#endif  // TESTER_TRON_TRON_H_
