// What a run reads or executes, and so what no output may replace.
#ifndef TESTER_RUN_SOURCES_H_
#define TESTER_RUN_SOURCES_H_

#include <string>
#include <vector>

#include "tester/run/run.h"

namespace lockstep::run {

// The files that the spec's command, its environment and its filters name.
std::vector<std::string> ProgramFilesOf(const spec::Spec& spec);

// The spec, its FMUs, and all that was read to make the model.
std::vector<std::string> SourcesOf(const Setup& setup);

}  // namespace lockstep::run

#endif  // TESTER_RUN_SOURCES_H_
