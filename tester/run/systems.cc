#include "tester/run/systems.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "tester/adapter/fmi/cosimulation.h"
#include "tester/adapter/net/monitored.h"
#include "tester/adapter/process/start.h"
#include "vclock/base/errors.h"
#include "vclock/base/named_files.h"

namespace lockstep::run {
namespace {

absl::Status CheckNothing(Setup& /*setup*/) { return absl::OkStatus(); }

absl::Status CheckCommand(Setup& setup) {
  if (!setup.spec.sut.command.empty() || setup.spec.attached()) return absl::OkStatus();
  return Invalid(setup.spec.path +
                 R"(: no program to test; add command = ["./program"] under [sut], )"
                 "or give a command after --");
}

absl::Status CheckFmus(Setup& setup) {
  return fmi::HasFmuUnderTest(setup.spec) ? fmi::ReplaceFmuUnderTest(setup.spec)
                                          : CheckCommand(setup);
}

// Its FMUs, and the files that its command, its environment and its filters name.
void NoteSpecFiles(Setup& setup) {
  const spec::Spec& spec = setup.spec;
  const auto add = [&](const std::vector<std::string>& words, const std::string& folder) {
    Extend(setup.program_files, vclock::FilesNamedBy(words, folder, spec.sut.environment));
  };
  setup.command = spec.sut.command;
  add(setup.command, spec.sut.command_folder);
  if (spec.sut.cwd) add(setup.command, std::filesystem::path(spec.folder) / *spec.sut.cwd);
  for (const spec::Connection& connection : spec.connections) {
    if (!connection.filter.empty()) add(connection.filter, spec.folder);
  }
  std::ranges::move(fmi::FmuFiles(spec), std::back_inserter(setup.files));
}

void NoteLogFiles(Setup& setup) {
  NoteSpecFiles(setup);
  setup.files.push_back(*setup.subject.log);
}

absl::StatusOr<Report> RunProcess(Attempt& attempt) {
  ASSIGN_OR_RETURN(
      const auto program,
      adapter::StartProgram(attempt.setup().spec, attempt.settings(), attempt.options().world));
  return attempt.TestAndDiagnose(*program);
}

absl::StatusOr<Report> RunObject(Attempt& attempt) {
  return attempt.TestAndDiagnose(*attempt.setup().subject.make_object(attempt.setup().spec));
}

absl::StatusOr<Report> RunLog(Attempt& attempt) {
  return Replay(attempt.setup(), *attempt.setup().subject.log, attempt.observers());
}

bool StartsInVirtualTime(const Setup& setup) {
  return !setup.command.empty() && !setup.spec.needs_host_clock();
}

// The first that describes a setup has it.
constexpr std::array kKinds = {
    SystemKind{.describes = [](const Setup& setup) { return setup.subject.log.has_value(); },
               .check = CheckNothing,
               .note_files = NoteLogFiles,
               .run = RunLog,
               .shrinks = [](const Setup&) { return false; },
               .has_world = false},
    SystemKind{.describes = [](const Setup& setup) { return bool{setup.subject.make_object}; },
               .check = CheckNothing,
               .note_files = NoteSpecFiles,
               .run = RunObject,
               .shrinks = [](const Setup&) { return true; },
               .has_world = false},
    SystemKind{.describes = [](const Setup& setup) { return setup.subject.network.has_value(); },
               .check = CheckNetwork,
               .note_files = NoteNetworkFiles,
               .run = RunNetwork,
               .shrinks = [](const Setup& setup) { return net::HasInputs(setup.spec); },
               .has_world = true},
    SystemKind{.describes = [](const Setup& setup) { return setup.spec.cosimulation != nullptr; },
               .check = CheckFmus,
               .note_files = NoteSpecFiles,
               .run = RunAndRefine,
               .shrinks =
                   [](const Setup& setup) {
                     return fmi::HasFmuUnderTest(setup.spec) || StartsInVirtualTime(setup);
                   },
               .has_world = true},
    SystemKind{.describes = [](const Setup&) { return true; },
               .check = CheckCommand,
               .note_files = NoteSpecFiles,
               .run = RunProcess,
               .shrinks = StartsInVirtualTime,
               .has_world = true},
};

}  // namespace

const SystemKind& SystemKindOf(const Setup& setup) {
  return *std::ranges::find_if(kKinds, [&](const auto& row) { return row.describes(setup); });
}

}  // namespace lockstep::run
