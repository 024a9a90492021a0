#include "tester/run/setup.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "tester/adapter/process/start.h"
#include "tester/models/timed/model/outline.h"
#include "tester/run/formats.h"
#include "tester/run/profile/profile.h"
#include "tester/run/systems.h"
#include "vclock/base/errors.h"

namespace lockstep::run {
namespace {

absl::Status BindProfile(Setup& setup) {
  RETURN_IF_ERROR(NeedsTimedAutomata(setup, "a profile"));
  ASSIGN_OR_RETURN(auto bound, profile::Profile::Bind(*setup.spec.profile, setup.interface,
                                                      setup.spec.duration));
  setup.profile = std::make_shared<const profile::Profile>(std::move(bound));
  return absl::OkStatus();
}

absl::StatusOr<Setup> Assemble(spec::Spec spec, Subject subject, bool checks_system) {
  if (subject.has_model() && spec.model.empty()) {
    return Invalid(spec.path + ": the name of the model is empty");
  }
  RETURN_IF_ERROR(adapter::CheckProgram(spec));
  const ModelFormat& format = subject.has_model() ? FormatOf(spec.model) : kNoModel;
  ASSIGN_OR_RETURN(Setup setup, format.read_for_test(std::move(spec)));
  setup.format = &format;
  setup.subject = std::move(subject);
  if (setup.spec.profile) RETURN_IF_ERROR(BindProfile(setup));
  setup.system = &SystemKindOf(setup);
  if (checks_system) RETURN_IF_ERROR(setup.system->check(setup));

  // A campaign's digest is of these files in this order, and stored shards must go on merging.
  const std::vector<std::string> of_format = std::exchange(setup.files, {setup.spec.path});
  if (setup.has_model()) {
    std::ranges::copy(model::FilesOf(*setup.model), std::back_inserter(setup.files));
  }
  setup.name = std::filesystem::path(setup.spec.path).stem();
  setup.system->note_files(setup);
  std::ranges::copy(of_format, std::back_inserter(setup.files));
  return setup;
}

}  // namespace

std::vector<std::string> Setup::Sources() const {
  std::vector<std::string> sources = files;
  sources.push_back(spec.model);
  return sources;
}

std::vector<std::string> Setup::Warnings() const {
  std::vector<std::string> warnings = model->warnings;
  for (const std::string& one : partition.warnings) warnings.push_back("warning: " + one);
  return warnings;
}

absl::StatusOr<Setup> Prepare(spec::Spec spec) {
  return Assemble(std::move(spec), {}, /*checks_system=*/false);
}

absl::StatusOr<Setup> Prepare(spec::Spec spec, Subject subject) {
  if (!subject.command.empty()) {
    spec.sut.command = subject.command;
    spec.sut.command_folder.clear();
  }
  return Assemble(std::move(spec), std::move(subject), /*checks_system=*/true);
}

absl::StatusOr<Setup> Prepare(net::Topology topology, std::vector<std::string> command) {
  if (!command.empty()) {
    topology.command = command;
    topology.command_folder.clear();
  }
  spec::Spec spec = {.path = topology.path};
  if (!topology.monitor.empty()) {
    ASSIGN_OR_RETURN(spec, spec::ReadSpec(topology.monitor));
  }
  spec.duration = topology.duration;
  return Assemble(std::move(spec), {std::move(command), std::move(topology)},
                  /*checks_system=*/true);
}

}  // namespace lockstep::run
