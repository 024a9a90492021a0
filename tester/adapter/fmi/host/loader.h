// From a spec's FMUs to a simulation at time 0. All that can be checked in an FMU's description is
// checked before any of its code runs.
#ifndef TESTER_ADAPTER_FMI_HOST_LOADER_H_
#define TESTER_ADAPTER_FMI_HOST_LOADER_H_

#include <deque>
#include <filesystem>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tester/adapter/fmi/host/instance.h"
#include "tester/adapter/fmi/host/master.h"
#include "tester/adapter/fmi/protocol.h"

namespace lockstep::fmi {

// Writes only folders and plain files, all inside `folder`, and nothing if the zip archive's list
// breaks a rule. An error is a clause about the archive.
absl::Status Unpack(const std::string& archive, const std::filesystem::path& folder,
                    absl::FunctionRef<void()> on_progress);

// Decides how an FMU is driven, from what it can do and what the spec asks of it.
// `alone` means that no other FMU may return early: of two, one would pass the other's event. An
// error starts with its place.
absl::StatusOr<Stepping> ChooseStepping(const spec::Fmu& fmu, const Description& description,
                                        const std::vector<EventSource>& sources, bool alone,
                                        const HostSetup& setup);

// Whether a step that is taken again after a rollback comes out the same. If so, the instance is
// back at time 0, and otherwise it is of no more use.
bool RollbackWorks(Instance& instance, const Description& description, Duration step);

class Loader {
 public:
  // It unpacks into `folder`. The setup and the heartbeat must outlive the loader, and the loader
  // its master.
  Loader(const HostSetup& setup, std::filesystem::path folder, Heartbeat& heartbeat)
      : setup_(setup), folder_(std::move(folder)), heartbeat_(heartbeat) {}

  // An error starts with its place.
  absl::StatusOr<std::unique_ptr<Master>> Load();

  std::vector<Stepping> steppings() const;

 private:
  struct Unpacked {
    spec::Fmu spec;
    std::filesystem::path folder;
    Description description;
    std::vector<EventSource> sources;
    Stepping stepping;
    Library library;
  };

  absl::Status Open(Unpacked& fmu);
  absl::StatusOr<Variable> Find(const spec::FmuVariable& named) const;
  absl::StatusOr<Variable> FindNumber(const spec::FmuVariable& named) const;
  absl::Status CheckParameter(const spec::FmuParameter& parameter) const;
  absl::Status BindSource(size_t action);
  absl::StatusOr<std::vector<Target>> BindTargets(size_t action) const;
  absl::Status ChooseSteppingOf(Unpacked& fmu, bool alone) const;
  absl::Status SetParameters(const Unpacked& fmu, Instance& instance, bool inputs) const;
  absl::StatusOr<std::unique_ptr<Instance>> Initialise(const Unpacked& fmu);
  absl::StatusOr<std::unique_ptr<Instance>> Start(Unpacked& fmu);

  const HostSetup& setup_;
  std::filesystem::path folder_;
  Heartbeat& heartbeat_;
  std::deque<Unpacked> fmus_;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_LOADER_H_
