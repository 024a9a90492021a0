#include "tester/adapter/net/monitored.h"

#include "tester/adapter/codec/codec.h"

namespace lockstep::net {
namespace {

using online::Observation;

class MonitoredNetwork final : public online::Adapter {
 public:
  MonitoredNetwork(Network& network, adapter::Codec codec,
                   std::function<void(const Happening&, bool)> listener)
      : network_(network), codec_(std::move(codec)), listener_(std::move(listener)) {}

  Duration Now() const override { return network_.Now(); }

  Observation WaitUntil(Duration time) override {
    while (const std::optional<Happening> happening = network_.Next(time)) {
      std::optional<Observation> seen = codec_.Decode(Describe(*happening));
      // Only what a node prints must be explained: the medium says more than most models want.
      if (seen && seen->kind == Observation::Kind::kFault &&
          happening->kind != Happening::Kind::kPrints) {
        seen.reset();
      }
      listener_(*happening, seen.has_value());
      if (seen) return *std::move(seen);
    }
    const std::optional<Ending>& ending = network_.ending();
    if (!ending) return {};
    if (ending->kind == Ending::Kind::kAllExited) return {Observation::Kind::kGone};
    return {.kind = ending->node ? Observation::Kind::kFault : Observation::Kind::kObstacle,
            .text = ending->text,
            .busy = ending->busy};
  }

  Observation Settle() override { return WaitUntil(Now()); }
  void FinishSpins() override { network_.FinishSpins(); }
  online::Evidence Inspect() override { return {.time_added = network_.time_added()}; }

  std::optional<std::string> Drain() override {
    for (const Happening& begun : network_.UnendedLines()) {
      const std::string line = Describe(begun);
      if (codec_.Decode(line)) return "a line is unfinished: " + Printable(line.substr(0, 200));
    }
    return std::nullopt;
  }

  absl::Status Send(online::Event& /*input*/) override {
    return absl::UnimplementedError("a network takes no inputs");
  }

 private:
  Network& network_;
  adapter::Codec codec_;
  std::function<void(const Happening&, bool)> listener_;
};

}  // namespace

absl::Status CheckMonitor(const spec::Spec& spec) {
  if (spec.model_is_design) {
    return absl::InvalidArgumentError(spec.path + ": a network's monitor cannot be a statechart");
  }
  for (size_t i = 0; i < spec.actions.size(); ++i) {
    const online::ActionDeclaration& action = spec.actions[i];
    if (action.direction == online::Direction::kInput || !spec.wordings[i].match ||
        !spec.wordings[i].further_lines.empty()) {
      return absl::InvalidArgumentError(
          action.place + ": a network's monitor has only outputs, each with one pattern in match");
    }
  }
  if (spec.cosimulation != nullptr) {
    return absl::InvalidArgumentError(spec.path + ": a network's monitor can have no [[fmu]]");
  }
  const spec::Connection& first = spec.connections.front();
  const bool wired = spec.connections.size() > 1 || !first.is_console() || !first.filter.empty();
  if (spec.sut.command.empty() && !spec.sut.ready && !wired) return absl::OkStatus();
  return absl::InvalidArgumentError(
      spec.path + ": a network's monitor starts no program, so its [sut] can have only ignore");
}

std::unique_ptr<online::Adapter> Monitored(Network& network, const spec::Spec& spec,
                                           std::function<void(const Happening&, bool)> listener) {
  return std::make_unique<MonitoredNetwork>(network, *adapter::Codec::Create(spec),
                                            std::move(listener));
}

}  // namespace lockstep::net
