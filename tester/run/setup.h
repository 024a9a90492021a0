// All that is read and checked before a system starts, and that runs with other seeds can share.
#ifndef TESTER_RUN_SETUP_H_
#define TESTER_RUN_SETUP_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/system.h"
#include "tester/models/timed/model/model.h"
#include "tester/online/interface.h"
#include "tester/online/partition.h"
#include "tester/spec/spec.h"
#include "tester/spec/topology.h"

namespace lockstep::profile {
struct Profile;
}

namespace lockstep::run {

struct ModelFormat;  // See formats.h.
struct SystemKind;   // See systems.h.

// What is to be tested, where the spec does not say it. At most one of the last three is set.
struct Subject {
  std::vector<std::string> command;  // Unless it is empty, in place of the spec's or the nodes'.
  std::optional<net::Topology> network;
  std::function<std::unique_ptr<adapter::System>(const spec::Spec&)> make_object;
  std::optional<std::string> log;

  // All but a network without a monitor, whose model is empty.
  bool has_model() const { return !network || !network->monitor.empty(); }
};

struct Setup {
  spec::Spec spec;
  std::unique_ptr<model::Model> model;  // Unless the format is timed, only names and a drawing.
  online::Interface interface;
  online::Partition partition;
  std::shared_ptr<const void> automata;             // What else the format makes its tracker from.
  std::shared_ptr<const profile::Profile> profile;  // Null if the spec has none.
  const ModelFormat* format = nullptr;

  Subject subject;
  const SystemKind* system = nullptr;

  std::string name;                  // Of the spec's or the topology's file, without its extension.
  std::vector<std::string> command;  // That starts the system.
  std::vector<std::string> files;    // That say what is tested: the spec, the model and so on.
  std::vector<std::string> program_files;  // That the command names, perhaps by chance.

  bool has_model() const { return subject.has_model(); }

  // The files that are read for certain, and that no output may replace.
  std::vector<std::string> Sources() const;

  // About the model, ready to print.
  std::vector<std::string> Warnings() const;
};

// Reads the model. It does not ask whether there is a system to test.
absl::StatusOr<Setup> Prepare(spec::Spec spec);

// Also refuses a system that cannot be started.
absl::StatusOr<Setup> Prepare(spec::Spec spec, Subject subject);

// The spec is that of the topology's monitor, if it has one.
absl::StatusOr<Setup> Prepare(net::Topology topology, std::vector<std::string> command);

}  // namespace lockstep::run

#endif  // TESTER_RUN_SETUP_H_
