// Reads [[fmu]], and the keys that tie actions to FMUs.
#ifndef TESTER_SPEC_COSIMULATION_READER_H_
#define TESTER_SPEC_COSIMULATION_READER_H_

#include <string>
#include <vector>

#include "tester/spec/spec.h"
#include "tester/text/toml_file.h"

namespace lockstep::spec {

// Adds the keys that [[input]] and [[output]] share for FMUs.
std::vector<std::string> WithFmuKeys(std::vector<std::string> keys);

// `spec` has its actions. Sets its co-simulation, if it has one, and marks what that raises.
void ReadCosimulation(text::TableReader& reader, const toml::table& root, Spec& spec);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_COSIMULATION_READER_H_
