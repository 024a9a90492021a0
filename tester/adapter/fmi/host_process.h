// The tester's end of lockstep-fmu: starts it, asks it, keeps its log, and tells how it failed.
#ifndef TESTER_ADAPTER_FMI_HOST_PROCESS_H_
#define TESTER_ADAPTER_FMI_HOST_PROCESS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tester/adapter/fmi/protocol.h"
#include "vclock/base/scratch.h"
#include "vclock/base/streams.h"

namespace lockstep::fmi {

class HostProcess {
 public:
  // Returns with every FMU initialised. It must be started before any world, so as not to be part
  // of it. An error has the place and the end of the log.
  static absl::StatusOr<std::unique_ptr<HostProcess>> Start(HostSetup setup,
                                                            const std::string& library_folder);

  explicit HostProcess(HostSetup setup) : setup_(std::move(setup)) {}

  // Returns when the host has ended and its folder is gone.
  ~HostProcess();

  const Ready& ready() const { return ready_; }

  // Roughly how often the FMUs have been called.
  uint64_t calls() const { return heartbeat_->beats; }

  // A crash or a hang is a reply with a failure. While the answer takes long, `give_up` is asked
  // ten times a second, and if it says so there is no reply. Neither may be followed by a request.
  std::optional<Reply> Ask(const Request& request, absl::FunctionRef<bool()> give_up);

  // Keeps the FMUs on our own CPUs. In virtual time only one side runs at once, and waking another
  // CPU costs more than many steps.
  void ShareCpus() const;

  // The last lines that the FMUs have logged or printed, escaped for printing.
  std::vector<std::string> LastLogLines() const { return vclock::LastLines(log_); }

 private:
  absl::Status Spawn(const std::string& program);

  // Returns the answer's bytes, or sets `failure_` unless it gave up.
  std::optional<std::string> Exchange(const std::string& question,
                                      absl::FunctionRef<bool()> give_up);
  void Fail(bool is_fault, const std::string& what);
  void ReadLog();

  const HostSetup setup_;
  Ready ready_;
  vclock::ScratchFolder folder_;  // The host removes it too, in case we are killed.
  int pid_ = 0;
  vclock::Descriptor socket_;
  vclock::Descriptor log_pipe_;
  std::string log_;
  Heartbeat* heartbeat_ = nullptr;
  std::optional<Failure> failure_;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_PROCESS_H_
