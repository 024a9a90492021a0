// From a spec's FMUs to a simulation at time 0. All that can be checked in an FMU's description is
// checked before any of its code runs.
#ifndef TESTER_ADAPTER_FMI_HOST_LOADER_H_
#define TESTER_ADAPTER_FMI_HOST_LOADER_H_

#include <deque>
#include <filesystem>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/host/library.h"
#include "tester/adapter/fmi/host/master.h"
#include "tester/adapter/fmi/protocol.h"

namespace lockstep::fmi {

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
