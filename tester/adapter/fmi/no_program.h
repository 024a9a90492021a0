// Stands in for the program when an FMU is under test: it keeps the time, and does nothing.
#ifndef TESTER_ADAPTER_FMI_NO_PROGRAM_H_
#define TESTER_ADAPTER_FMI_NO_PROGRAM_H_

#include <memory>

#include "tester/adapter/process/start.h"

namespace lockstep::fmi {

// It keeps to the options' clock and speed, and reports Ctrl-C as an obstacle.
std::unique_ptr<adapter::Program> StartNoProgram(vclock::WorldOptions options);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_NO_PROGRAM_H_
