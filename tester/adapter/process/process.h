// adapter/ has the ways to reach a system under test. This one starts an unmodified program in a
// world of its own, or finds it running, and talks to it over the spec's connections. A Link moves
// bytes, a Filter may rewrite them, and the Codec says what they mean. startup.cc gets the program
// to model time 0, process.cc goes on from there, and aftermath.cc looks at what is left.
#ifndef TESTER_ADAPTER_PROCESS_PROCESS_H_
#define TESTER_ADAPTER_PROCESS_PROCESS_H_

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/codec/line_buffer.h"
#include "tester/adapter/codec/line_codec.h"
#include "tester/adapter/process/filter.h"
#include "tester/adapter/process/launch.h"
#include "tester/adapter/process/link.h"
#include "tester/adapter/process/start.h"
#include "tester/online/stalls.h"
#include "vclock/base/descriptor.h"
#include "vclock/world/world.h"

namespace lockstep::adapter {

class ProcessAdapter final : public Program {
 public:
  ProcessAdapter(std::unique_ptr<Launch> launch, Codec codec)
      : launch_(std::move(launch)), codec_(std::move(codec)) {}

  absl::Status Begin(vclock::WorldOptions options);

  online::Duration Now() const override { return world_->Now() - origin_; }
  online::Observation WaitUntil(online::Duration time) override;
  online::Observation Settle() override;
  bool TimeoutIsDue() const override { return world_->AnyWaitDue(); }
  absl::Status Send(online::Event& input) override;
  void FinishSpins() override;
  online::Stalls* stalls() override { return on_host_clock_ ? &stalls_ : nullptr; }
  online::Evidence Inspect() override;
  std::optional<std::string> Drain() override;
  Diagnostics Diagnose() const override;
  online::Duration NextChange() override { return world_->NextChange() - origin_; }

 private:
  struct Channel {
    Channel(const spec::Connection& spec, int epoll, size_t index)
        : spec(spec), index(index), link(spec, epoll, index) {}

    const spec::Connection& spec;
    size_t index;
    Link link;
    std::unique_ptr<Filter> filter;
    std::vector<std::string> reply;  // Frames that are no whole output yet.
    std::string cut_short;           // What the program's end left of a frame.
    bool heard = false;
    bool sent_line_end = true;
    bool unfinished_at_input = false;  // An input went out while a frame had not ended.
    bool prompts = false;              // Such a frame has ended later.
    uint64_t outputs = 0;              // Those that were finished, also the ignored ones.
  };

  // Standard error, or standard output when that is no connection.
  struct Commentary {
    vclock::Descriptor pipe;
    std::string tail;
    LineBuffer lines;  // Until the program is ready.
  };

  const spec::Spec& spec() const { return codec_.spec(); }

  absl::Status Prepare(Channel& channel, std::array<vclock::Descriptor, 3>& stdio);
  absl::Status SetAddress(Channel& channel);
  absl::Status StartWorld(vclock::Command command, vclock::WorldOptions options,
                          std::array<vclock::Descriptor, 3> stdio);
  absl::Status AwaitReady(vclock::Instant limit);
  absl::Status AwaitConnection(Channel& channel, vclock::Instant limit);
  absl::Status TryConnection(Channel& channel);
  absl::Status Open(Channel& channel);
  void ShareTerminal(const Link& link);
  void NoteStartupLine(absl::string_view line);
  void EndedBefore(const std::string& what);
  absl::Status GiveUp(const std::string& what) const;

  // Runs the world until `deadline`, or without one until it has settled. Returns false if that
  // happened, and true as soon as there may be a new observation or an ending.
  bool Run(std::optional<vclock::Instant> deadline);
  vclock::Wake WaitOnHost(vclock::Instant deadline);
  bool Heed(vclock::Wake wake, bool settled);
  online::Observation Next(std::optional<vclock::Instant> deadline);

  // Reads from all that is ready, in the order in which it became so. Returns whether any was.
  bool Harvest();
  size_t Read(Commentary& commentary);
  size_t Read(Channel& channel);
  void Take(Channel& channel, std::vector<Arrival>& arrivals);
  void TakeFrame(Channel& channel, std::string frame);
  void TakeClose(Channel& channel, Arrival close);
  void DecodeReplies(Channel& channel);
  void NoteExit(int wait_status);
  void EndWith(online::Observation::Kind kind, std::string text);
  online::Evidence::Inputs FateOfInputs();
  std::optional<online::Evidence::Loss> CutOff() const;
  online::Observation UnlessProvoked(online::Observation seen) const;
  std::optional<std::string> Unfinished(const Channel& channel) const;
  void AddHints(const Channel& channel, std::vector<std::string>& hints) const;

  std::unique_ptr<Launch> launch_;
  Codec codec_;
  vclock::Descriptor epoll_;
  std::deque<Channel> channels_;
  std::array<Commentary, 2> commentary_;  // Standard output and error.
  vclock::Descriptor idle_input_;         // Standard input, when that is no connection.
  std::unique_ptr<vclock::World> world_;  // After the links, so the program dies before they close.
  bool on_host_clock_ = false;
  bool fast_spins_ = false;
  vclock::Instant origin_;
  vclock::Duration added_at_origin_{};
  online::Stalls stalls_;
  bool signalled_ = false;
  std::optional<vclock::Crash> crash_;
  std::optional<online::Duration> hung_up_;  // When the program closed a terminal of its own.
  std::optional<online::Duration> cut_off_;  // When we last closed on a client that still read.
  bool cutting_off_ = false;  // The same, until the program has had a chance to notice.

  std::optional<Captures> ready_;  // The groups of the `ready` line, once that has come.
  std::string last_startup_line_;
  bool started_ = false;

  Echoes echoes_;
  std::vector<pollfd> watched_;
  std::vector<Arrival> arrivals_;
  std::deque<online::Observation> seen_;
  vclock::Instant last_read_;
  size_t bytes_at_last_read_ = 0;  // All that came at that instant.

  std::optional<online::Observation> ending_;  // Comes after all that has been seen.
  int interrupting_signal_ = 0;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_PROCESS_H_
