// A network as a kind of system, with or without a monitor.
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tester/adapter/net/monitored.h"
#include "tester/run/network_summary.h"
#include "tester/run/systems.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/named_files.h"
#include "vclock/base/output_file.h"
#include "vclock/base/terminal.h"

namespace lockstep::run {
namespace {

// Runs a network, and hands its events to the records and the observers.
class NetworkRun {
 public:
  explicit NetworkRun(Attempt& attempt)
      : attempt_(attempt),
        observers_(attempt.observers()),
        topology_(*attempt.setup().subject.network) {}

  absl::StatusOr<Report> Run() {
    RETURN_IF_ERROR(PrepareFiles());
    ASSIGN_OR_RETURN(network_, net::Network::Start(topology_, attempt_.options().world,
                                                   net::HasInputs(attempt_.setup().spec)));
    summary_->clocks = network_->clocks();
    summary_->tallies.resize(topology_.size());
    if (topology_.beat) summary_->beats.emplace(topology_.beat->text, topology_.size());
    if (observers_.on_network_start) observers_.on_network_start(summary_);
    ASSIGN_OR_RETURN(Report report,
                     attempt_.setup().has_model() ? RunMonitored() : RunUnmonitored());
    if (network_->ending()) RETURN_IF_ERROR(network_->ending()->launched);
    SumUp();
    report.network = summary_;
    if (summary_->failed_node) {
      report.error_lines = network_->LastErrorLines(*summary_->failed_node);
    } else if (last_output_) {
      report.error_lines = network_->LastErrorLines(last_output_->node);
      report.notes.push_back("the last output was " +
                             vclock::EscapeControls(net::Describe(*last_output_).substr(0, 200)));
    }
    report.interrupting_signal = network_->interrupting_signal();
    report.unrepeatable = network_->why_unrepeatable();
    if (transcript_) report.written = transcript_->Close();
    if (capture_) report.written.Update(capture_->Finish());
    return report;
  }

 private:
  absl::Status PrepareFiles() {
    const Records& records = observers_.records;
    if (!records.transcript.empty()) {
      ASSIGN_OR_RETURN(transcript_, vclock::OutputFile::Prepare(records.transcript,
                                                                vclock::OutputFile::Mode::kBuffered,
                                                                vclock::OutputKind::kTranscript));
    }
    if (records.capture.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(capture_,
                     net::Capture::Create(records.capture, topology_.size(), topology_.link_type,
                                          *attempt_.options().world.start));
    return absl::OkStatus();
  }

  Report RunUnmonitored() {
    while (const auto event = network_->Next(attempt_.settings().duration)) Record(*event);
    const std::string time = vclock::FormatDuration(network_->Now());
    online::Result result = {.reason = "the network ran for " + time, .time = network_->Now()};
    if (const std::optional<net::NetworkEnd>& ending = network_->ending()) {
      result.reason = absl::StrCat("at ", time, " ", ending->text);
      if (ending->kind != online::Observation::Kind::kGone) {
        result.verdict = ending->node ? Verdict::kFail : Verdict::kInconclusive;
        result.cause = ending->node ? online::Cause::kFault : online::Cause::kObstacle;
      }
    }
    return {.result = std::move(result), .seed = attempt_.options().seed};
  }

  absl::StatusOr<Report> RunMonitored() {
    const auto listener = [this](const net::NodeEvent& event, bool is_output) {
      Record(event);
      if (is_output) last_output_ = event;
    };
    return attempt_.Test(*net::Monitored(*network_, attempt_.setup().spec, listener));
  }

  void Record(const net::NodeEvent& event) {
    using Kind = net::NodeEvent::Kind;
    if (capture_ && event.kind == Kind::kSends) capture_->Add(*event.frame);
    if (summary_->beats && event.kind == Kind::kPrints) {
      summary_->beats->Hear(event.node, event.time, event.line);
    }
    if (transcript_) {
      transcript_->Begin();
      transcript_->Write(TranscriptLine(event));
    }
    if (observers_.on_network_start)
      summary_->tallies[event.node] = network_->radio().tally(event.node);
    if (observers_.on_network_event) observers_.on_network_event(event);
  }

  void SumUp() {
    summary_->time = network_->Now();
    summary_->total = network_->radio().total();
    if (network_->ending()) summary_->failed_node = network_->ending()->node;
    for (int node = 0; node < topology_.size(); ++node) {
      summary_->tallies[node] = network_->radio().tally(node);
      if (!summary_->deaf_node && network_->radio().NeverListened(node)) summary_->deaf_node = node;
    }
  }

  Attempt& attempt_;
  const Observers& observers_;
  const net::Topology& topology_;
  std::unique_ptr<net::Network> network_;
  std::shared_ptr<NetworkSummary> summary_ = std::make_shared<NetworkSummary>();
  std::optional<net::Capture> capture_;
  std::unique_ptr<vclock::OutputFile> transcript_;
  std::optional<net::NodeEvent> last_output_;
};

}  // namespace

absl::Status CheckNetwork(Setup& setup) {
  const net::Topology& topology = *setup.subject.network;
  if (topology.command.empty()) {
    return Invalid(topology.path +
                   R"(: no node program; add command = ["./node"], or give a command after --)");
  }
  return setup.has_model() ? net::CheckMonitor(setup.spec, topology.size()) : absl::OkStatus();
}

void NoteNetworkFiles(Setup& setup) {
  const net::Topology& topology = *setup.subject.network;
  setup.name = std::filesystem::path(topology.path).stem();
  setup.command = topology.command;
  setup.program_files = vclock::FilesNamedBy(topology.command, topology.command_folder);
  if (setup.has_model()) setup.files.push_back(topology.path);
}

absl::StatusOr<Report> RunNetwork(Attempt& attempt) {
  if (attempt.options().world.clock == vclock::ClockKind::kHost) {
    return Invalid("a network runs in virtual time");
  }
  if (!attempt.setup().has_model() && !attempt.observers().records.log.empty()) {
    return Invalid("--log needs a monitor; --transcript writes all that happens");
  }
  return NetworkRun(attempt).Run();
}

std::string TranscriptLine(const net::NodeEvent& event) {
  return absl::StrCat(vclock::FormatSeconds(event.time), " ",
                      vclock::EscapeControls(net::Describe(event)), "\n");
}

}  // namespace lockstep::run
