#include "tester/adapter/net/monitored.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/adapter/net/node_codec.h"
#include "tester/text/source.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/terminal.h"

namespace lockstep::net {
namespace {

using online::Observation;

class MonitoredNetwork final : public online::Adapter {
 public:
  MonitoredNetwork(Network& network, const spec::Spec& spec, NodeCodec codec, Listener listener)
      : network_(network),
        gives_inputs_(HasInputs(spec)),
        codec_(std::move(codec)),
        listener_(std::move(listener)) {}

  Duration Now() const override { return network_.Now(); }

  // With no input to go first, an instant is finished at once.
  Observation WaitUntil(Duration time) override { return Next(time, !gives_inputs_); }
  Observation Settle() override { return Next(Now(), true); }

  bool TimeoutIsDue() const override { return gives_inputs_ && network_.AnyDue(); }
  void FinishSpins() override { network_.FinishSpins(); }

  absl::Status Send(online::Event& event) override {
    ASSIGN_OR_RETURN(const NodeCodec::Input input, codec_.Encode(event));
    if (input.node < 0 || input.node >= std::ssize(network_.clocks())) {
      return absl::OutOfRangeError(absl::StrCat("there is no node ", input.node));
    }
    const auto node = static_cast<int>(input.node);
    if (input.signal == 0) return network_.Type(node, input.text);
    network_.Signal(node, input.signal);
    return absl::OkStatus();
  }

  online::Evidence Inspect() override {
    using Inputs = online::Evidence::Inputs;
    return {.time_added = network_.time_added(),
            .inputs = network_.AllInputIsUnread() ? Inputs::kQueued : Inputs::kRead};
  }

  std::optional<std::string> Drain() override {
    for (const NodeEvent& begun : network_.UnendedLines()) {
      if (!codec_.Decode(begun)) continue;
      return "a line is unfinished: " + vclock::EscapeControls(Describe(begun).substr(0, 200));
    }
    return std::nullopt;
  }

 private:
  Observation Next(Duration time, bool finishes_deadline) {
    while (const std::optional<NodeEvent> event = network_.Next(time, finishes_deadline)) {
      std::optional<Observation> seen = codec_.Decode(*event);
      listener_(*event, seen.has_value());
      if (seen) return *std::move(seen);
    }
    const std::optional<NetworkEnd>& ending = network_.ending();
    if (!ending) return {};
    if (ending->kind == NetworkEnd::Kind::kAllExited) return {Observation::Kind::kGone};
    return {.kind = ending->node ? Observation::Kind::kFault : Observation::Kind::kObstacle,
            .text = ending->text,
            .busy = ending->busy};
  }

  Network& network_;
  bool gives_inputs_;
  NodeCodec codec_;
  Listener listener_;
};

}  // namespace

bool HasInputs(const spec::Spec& spec) {
  return std::ranges::any_of(spec.actions, &online::ActionDeclaration::IsGivenByTester);
}

absl::Status CheckMonitor(const spec::Spec& spec, int nodes) {
  for (const spec::Wording& wording : spec.wordings) {
    const int highest =
        std::max(wording.nodes.node.number, wording.nodes.sender.number).value_or(0);
    if (highest < nodes) continue;
    return text::InvalidAt(wording.nodes.place,
                           absl::StrCat("there is no node ", highest, ": the last is ", nodes - 1));
  }
  return NodeCodec::Create(spec).status();
}

std::unique_ptr<online::Adapter> Monitored(Network& network, const spec::Spec& spec,
                                           Listener listener) {
  return std::make_unique<MonitoredNetwork>(network, spec, *NodeCodec::Create(spec),
                                            std::move(listener));
}

}  // namespace lockstep::net
