// process/ starts an unmodified program in a world of its own, or finds it running, and talks to it
// over the spec's connections. start.cc gets it to model time 0. From there the ProcessAdapter runs
// the world, and reads all connections each time that it stops. The clock does not move while
// anything is left to read, so every output has the exact instant at which it was written, and the
// kernel's order of readiness is all that is known of their order within that instant.
#ifndef TESTER_ADAPTER_PROCESS_PROCESS_H_
#define TESTER_ADAPTER_PROCESS_PROCESS_H_

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tester/adapter/process/connection.h"
#include "tester/adapter/process/placeholders.h"
#include "tester/adapter/system.h"
#include "tester/online/stalls.h"
#include "vclock/base/streams.h"

namespace lockstep::adapter {

class ProcessAdapter final : public System {
 public:
  ProcessAdapter(Placeholders placeholders, Codec codec, vclock::Descriptor epoll);

  online::Duration Now() const override { return world_->Now() - origin_; }
  online::Observation WaitUntil(online::Duration time) override { return Next(origin_ + time); }
  online::Observation WaitThrough(online::Duration time) override {
    return Next(origin_ + time, true);
  }
  online::Observation Settle() override { return Next(std::nullopt); }
  absl::Status Send(online::Event& input) override;
  bool CanSendAtOnce(const online::Action& input) const override;
  bool TimeoutIsDue() const override { return world_->AnyWaitDue(); }
  void FinishSpins() override;
  online::Stalls* stalls() override { return on_host_clock_ ? &stalls_ : nullptr; }
  online::Evidence Inspect() override;
  std::optional<std::string> Drain() override;
  Diagnosis Diagnose() const override;
  online::Duration NextChange() override { return world_->NextChange() - origin_; }

  // The rest is for getting to model time 0.
  const Placeholders& placeholders() const { return placeholders_; }
  Traffic& traffic() { return traffic_; }
  std::deque<Connection>& connections() { return connections_; }
  vclock::World& world() { return *world_; }

  // `stdio` has the program's ends of a console. A command with no words means that it is running.
  absl::Status StartWorld(vclock::Command command, vclock::WorldOptions options,
                          std::array<vclock::Descriptor, 3> stdio);

  // Runs the world until `deadline`, or without one until it has settled. Returns false if that
  // happened, and true as soon as there may be a new observation.
  bool Run(std::optional<vclock::Instant> deadline, bool goes_last = false);

  // Makes this instant model time 0.
  void StartModelTime();

 private:
  // One of the program's standard streams that is no connection.
  struct SpareStream {
    vclock::Descriptor pipe;
    std::string tail;
    vclock::LineBuffer lines;  // Until the program is ready.
  };

  const spec::Spec& spec() const { return traffic_.codec.spec(); }

  online::Observation Next(std::optional<vclock::Instant> deadline, bool goes_last = false);
  vclock::Wake WaitOnHost(vclock::Instant deadline);
  bool HandleWake(vclock::Wake wake, bool settled);

  // Reads from all that is ready, in the order in which it became so. Returns whether any was.
  bool ReadAll();
  size_t Read(SpareStream& stream);
  void TakeEvents(Connection& connection);
  void TakeClose(Connection& connection, WireEvent close);
  void TakeExit(int wait_status);
  std::optional<online::Evidence::Loss> CutOff() const;

  const Placeholders placeholders_;  // First, so that its folder outlives all that uses it.
  Traffic traffic_;
  vclock::Descriptor epoll_;
  std::deque<Connection> connections_;
  std::array<SpareStream, 3> spare_streams_;  // By descriptor.
  std::unique_ptr<vclock::World> world_;      // Last, so the program dies before they all close.
  bool on_host_clock_ = false;
  bool fast_spins_ = false;
  bool started_ = false;
  vclock::Instant origin_;
  vclock::Duration added_at_origin_{};
  online::Stalls stalls_;
  bool signalled_ = false;
  std::optional<size_t> last_sent_on_;  // The last input's connection; none for a signal.
  int interrupting_signal_ = 0;
  std::optional<vclock::Crash> crash_;
  std::optional<online::Duration> hung_up_;  // When the program closed a terminal of its own.
  std::optional<online::Duration> cut_off_;  // When we last closed on a client that still read.
  bool cutting_off_ = false;  // The same, until the program has had a chance to notice.

  std::vector<pollfd> watched_;
  vclock::Instant last_read_;
  size_t bytes_at_last_read_ = 0;  // All that came at that instant.
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_PROCESS_H_
