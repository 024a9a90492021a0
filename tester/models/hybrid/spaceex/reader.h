// spaceex/ reads SpaceEx models into networks of linear hybrid automata. A model is an XML file of
// components, and a .cfg file (config.cc) that names the root and the initial and forbidden states.
// One component may be used many times, with other constants each time, and only their values tell
// whether an expression is linear. So the binds are expanded first (expansion.cc), and then each
// instance's texts are parsed (syntax.cc) and reduced to linear constraints (formula.cc). Numbers
// are exact rationals, since a rounded bound could change a verdict. docs/hybrid.md describes what
// is accepted.
#ifndef TESTER_MODELS_HYBRID_SPACEEX_READER_H_
#define TESTER_MODELS_HYBRID_SPACEEX_READER_H_

#include <string>

#include "absl/status/statusor.h"
#include "tester/models/hybrid/automaton.h"

namespace lockstep::spaceex {

// By its root element. It reads only a regular file, so a pipe keeps its contents.
bool IsModelFile(const std::string& path);

// An empty `config` stands for the .cfg file of the model's name, which need not exist.
// Errors are ready to print: they start with "FILE:LINE: " or "FILE: ".
absl::StatusOr<hybrid::Network> ReadModelFile(const std::string& path,
                                              const std::string& config = "");

// The same for the contents of two files. The names are only used in messages.
absl::StatusOr<hybrid::Network> ReadModel(absl::string_view xml, absl::string_view config,
                                          const std::string& xml_name = "model.xml",
                                          const std::string& config_name = "model.cfg");

}  // namespace lockstep::spaceex

#endif  // TESTER_MODELS_HYBRID_SPACEEX_READER_H_
