#include "tools/lockstep/net.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tester/adapter/net/monitored.h"
#include "tester/adapter/net/network.h"
#include "tools/lockstep/live_view.h"
#include "tools/lockstep/net_report.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/named_files.h"
#include "vclock/base/output_file.h"
#include "vclock/base/status_macros.h"
#include "vclock/net/records.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;
using net::Ending;
using net::Happening;
using online::Verdict;
using vclock::Duration;
using vclock::OutputFile;

constexpr absl::CivilDay kDefaultStart(2030, 1, 1);

absl::Status CheckFlags(const NetOptions& own, const TestOptions& options, bool monitored) {
  if (options.world.clock == vclock::ClockKind::kHost || WantsCampaign(options)) {
    return absl::InvalidArgumentError("a network runs once, in virtual time");
  }
  if (own.no_monitor && !own.monitor.empty()) {
    return absl::InvalidArgumentError("give --monitor or --no-monitor, not both");
  }
  if (options.log_path.empty() || monitored) return absl::OkStatus();
  return absl::InvalidArgumentError("--log needs a monitor; --transcript writes all that happens");
}

absl::Status CheckFiles(const NetOptions& own, const TestOptions& options,
                        const net::Topology& topology, const std::optional<run::Setup>& setup) {
  std::vector<std::string> named = vclock::FilesNamedBy(topology.command, topology.command_folder);
  std::vector<std::string> taken = {topology.path};
  if (setup) {
    std::ranges::move(run::SourcesOf(*setup), std::back_inserter(taken));
    std::ranges::move(run::ProgramFilesOf(setup->spec), std::back_inserter(named));
  }
  for (const auto& [flag, path] : {std::pair("--pcap", own.capture),
                                   {"--transcript", own.transcript},
                                   {"--log", options.log_path}}) {
    RETURN_IF_ERROR(vclock::CheckOutput(flag, path, taken, named));
    taken.push_back(path);
  }
  return CheckReportFiles(options.files, taken, named);
}

absl::StatusOr<std::optional<run::Setup>> PrepareMonitor(const std::string& path) {
  if (path.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(path));
  RETURN_IF_ERROR(net::CheckMonitor(spec));
  return PrepareAndWarn(std::move(spec));
}

// One run, and all that listen to it.
class NetRun {
 public:
  NetRun(const net::Topology& topology, const std::optional<run::Setup>& setup,
         const TestOptions& options)
      : topology_(topology),
        setup_(setup),
        options_(options),
        duration_(options.duration.value_or(topology.duration)),
        view_(options_, duration_, !options.json),
        echoes_(!options.json && !setup && !view_.is_open()) {
    options_.duration = duration_;
    options_.events_kept = options.files.EventsNeeded();
    options_.world.seed = options.seed;
    if (!options_.world.start) {
      options_.world.start = absl::FromCivil(kDefaultStart, absl::UTCTimeZone());
    }
    if (topology.beat) beats_.emplace(topology.beat->text, topology.size());
  }

  absl::Status Start(const NetOptions& own) {
    RETURN_IF_ERROR(PrepareFiles(own));
    ASSIGN_OR_RETURN(options_.world.library_folder, vclock::FindLibraryFolder());
    ASSIGN_OR_RETURN(network_, net::Network::Start(topology_, options_.world,
                                                   setup_ && net::HasInputs(setup_->spec)));
    view_.SetPanel([this] { return NetworkPanel(summary()); });
    return absl::OkStatus();
  }

  absl::StatusOr<run::Report> Run() {
    absl::StatusOr<run::Report> report = setup_ ? RunMonitored() : RunUnmonitored();
    view_.Close();
    if (!report.ok()) return report;
    const std::optional<Ending>& ending = network_->ending();
    if (ending && ending->kind == Ending::Kind::kNotLaunched) {
      return absl::FailedPreconditionError(ending->text);
    }
    const bool crashed = ending && ending->node;
    if (crashed || last_output_) {
      report->error_lines = network_->LastErrorLines(crashed ? *ending->node : last_output_->node);
    }
    if (last_output_ && !crashed) {
      report->notes.push_back("the last output was " +
                              net::Printable(net::Describe(*last_output_).substr(0, 200)));
    }
    report->interrupting_signal = network_->interrupting_signal();
    report->real_time = absl::ToChronoNanoseconds(absl::Now() - began_);
    return report;
  }

  absl::Status FinishFiles() {
    absl::Status status = transcript_ ? transcript_->Close() : absl::OkStatus();
    if (capture_) status.Update(capture_->Finish());
    return status;
  }

  run::NetworkSummary summary() const {
    run::NetworkSummary summary = {.time = network_->Now(),
                                   .clocks = network_->clocks(),
                                   .total = network_->total(),
                                   .beats = beats_};
    for (int node = 0; node < topology_.size(); ++node) {
      summary.tallies.push_back(network_->tally(node));
      if (!summary.deaf_node && network_->NeverListened(node)) summary.deaf_node = node;
    }
    if (network_->ending()) summary.failed_node = network_->ending()->node;
    return summary;
  }

 private:
  absl::Status PrepareFiles(const NetOptions& own) {
    if (!own.transcript.empty()) {
      ASSIGN_OR_RETURN(transcript_,
                       OutputFile::Prepare(own.transcript, OutputFile::Mode::kBuffered, " node "));
    }
    if (own.capture.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(capture_, net::Capture::Create(own.capture, topology_.size(),
                                                    topology_.link_type, *options_.world.start));
    return absl::OkStatus();
  }

  run::Report RunUnmonitored() {
    while (const std::optional<Happening> happening = network_->Next(duration_)) Record(*happening);
    const std::string time = vclock::FormatDuration(network_->Now());
    online::Result result = {.reason = "the network ran for " + time, .time = network_->Now()};
    if (const std::optional<Ending>& ending = network_->ending()) {
      result.reason = absl::StrCat("at ", time, " ", ending->text);
      if (ending->kind != Ending::Kind::kAllExited) {
        result.verdict = ending->node ? Verdict::kFail : Verdict::kInconclusive;
        result.cause = ending->node ? online::Cause::kFault : online::Cause::kObstacle;
      }
    }
    return {.result = std::move(result), .seed = options_.seed};
  }

  absl::StatusOr<run::Report> RunMonitored() {
    run::Options options = options_;
    view_.Follow(*setup_, options);
    options.on_event = nullptr;  // The happenings say more.
    options.simulate = [this] {
      return net::Monitored(*network_, setup_->spec, [this](const Happening& seen, bool is_output) {
        Record(seen);
        if (is_output) last_output_ = seen;
      });
    };
    return run::RunOnce(*setup_, options);
  }

  void Record(const Happening& happening) {
    using Kind = Happening::Kind;
    if (capture_ && happening.kind == Kind::kSends) capture_->Add(*happening.frame);
    if (beats_ && happening.kind == Kind::kPrints) {
      beats_->Hear(happening.node, happening.time, happening.line);
    }
    const bool echoed =
        echoes_ && (happening.kind == Kind::kPrints || happening.kind == Kind::kWarns);
    if (!echoed && !transcript_ && !view_.is_open()) return;
    const std::string text = net::Printable(net::Describe(happening));
    view_.AddEvent(happening.time, text);
    const std::string line = absl::StrCat(vclock::FormatSeconds(happening.time), " ", text, "\n");
    if (echoed) std::fputs(line.c_str(), happening.kind == Kind::kPrints ? stdout : stderr);
    if (!transcript_) return;
    transcript_->Begin();
    transcript_->Write(line);
  }

  const absl::Time began_ = absl::Now();
  const net::Topology& topology_;
  const std::optional<run::Setup>& setup_;
  run::Options options_;
  Duration duration_;
  LiveView view_;
  bool echoes_;  // What the nodes print.
  std::unique_ptr<net::Network> network_;
  std::optional<net::Beats> beats_;
  std::optional<net::Capture> capture_;
  std::unique_ptr<OutputFile> transcript_;
  std::optional<Happening> last_output_;
};

void WarnOfDeafNodes(const run::NetworkSummary& network) {
  if (!network.deaf_node) return;
  Complain(absl::StrCat("warning: node ", *network.deaf_node,
                        " never listened; to receive, a node binds its socket to a name, "
                        "and connects it to LOCKSTEP_RADIO or sends from it"));
}

// The network is gone when this returns, so that a signal may end us.
absl::StatusOr<run::Report> RunAndReport(const net::Topology& topology,
                                         const std::optional<run::Setup>& setup,
                                         const NetOptions& own, const TestOptions& options,
                                         const std::vector<std::string>& repeat,
                                         absl::Status& written) {
  std::optional<NetRun> run;
  const auto attempt = [&](bool free_polls) -> absl::StatusOr<run::Report> {
    TestOptions how = options;
    how.world.free_polls = free_polls;
    RETURN_IF_ERROR(run.emplace(topology, setup, how).Start(own));
    const StandInReport stand_in(options.files, fs::path(topology.path).stem(), options.json,
                                 options.seed, repeat);
    return run->Run();
  };
  absl::StatusOr<run::Report> report = attempt(false);
  if (report.ok() && run::PollsMayBeToBlame(options, *report)) {
    report = attempt(true);
    // The summary and the files are the last run's, so the first is made again if it stands.
    if (report.ok() && report->result.busy) report = attempt(false);
  }
  if (!report.ok()) return report;
  report->repeat = repeat;
  report->network = std::make_shared<run::NetworkSummary>(run->summary());
  WarnOfDeafNodes(*report->network);
  Print(options.json ? NetworkAsJson(*report) : NetworkAsText(*report));
  written = run->FinishFiles();
  written.Update(WriteReportFiles(options.files, fs::path(topology.path).stem(),
                                  setup ? setup->model.get() : nullptr, *report,
                                  {ClockErrors(*report->network)}));
  return report;
}

}  // namespace

std::vector<Flag> NetFlags(NetOptions* options) {
  return {Text("--pcap", "FILE", "Capture a network's frames; *.pcapng also tells their senders",
               &options->capture),
          Text("--transcript", "FILE", "Write all that happens in a network, a line each",
               &options->transcript),
          Text("--monitor", "FILE.toml", "Judge a network by this spec and its model",
               &options->monitor),
          Switch("--no-monitor", "Leave out the topology's monitor", &options->no_monitor)};
}

int RunNet(net::Topology topology, const NetOptions& own, const TestOptions& options,
           std::vector<std::string> invocation) {
  if (!options.command.empty()) {
    topology.command = options.command;
    topology.command_folder.clear();
  }
  if (topology.command.empty()) {
    return Refuse(topology.path +
                  R"(: no node program; add command = ["./node"], or give a command after --)");
  }
  if (own.no_monitor || !own.monitor.empty()) topology.monitor = own.monitor;
  if (own.no_monitor) invocation.emplace_back("--no-monitor");
  if (!own.monitor.empty()) invocation.insert(invocation.end(), {"--monitor", own.monitor});
  const auto setup = PrepareMonitor(topology.monitor);
  if (!setup.ok()) return Refuse(setup.status().message());
  absl::Status usable = CheckFlags(own, options, setup->has_value());
  if (*setup) usable.Update(net::CheckMonitor((*setup)->spec, topology.size()));
  usable.Update(CheckFiles(own, options, topology, *setup));
  if (!usable.ok()) return Refuse(usable.message());

  absl::Status written;
  const auto report =
      RunAndReport(topology, *setup, own, options, RepeatCommand(invocation, options), written);
  if (!report.ok()) return Refuse(report.status().message());
  return Conclude(*report, written);
}

Subcommand NetSubcommand() {
  struct Arguments {
    std::string path;
    NetOptions own;
    TestOptions test;
  };
  const auto arguments = std::make_shared<Arguments>();
  Subcommand subcommand = {.name = "net",
                           .summary = "Run copies of a node program on a radio medium",
                           .flags = NetFlags(&arguments->own)};
  const std::map<std::string, std::string> shared = {
      {"--seed", "Decides the clocks, the losses and the nodes' random numbers (1)"},
      {"--for", "How long to run, instead of the topology's duration"},
      {"--start", "The wall clock at the start, also for the capture (2030-01-01)"},
      {"--speed", ""},
      {"--busy-limit", ""},
      {"--fast-spins", ""},
      {"--log", "Write the monitor's events to this file"},
      {"--json", ""},
      {"--report", ""},
      {"--junit", ""}};
  for (Flag& flag : TestFlags(&arguments->test)) {
    if (!shared.contains(flag.name)) continue;
    if (const std::string& help = shared.at(flag.name); !help.empty()) flag.help = help;
    subcommand.flags.push_back(std::move(flag));
  }
  subcommand.flags.push_back(
      Argument("TOPOLOGY", "A TOML file that says who hears whom", &arguments->path));
  subcommand.flags.push_back(
      CommandWords("Run this on each node instead of the topology's", &arguments->test.command));
  subcommand.run = [arguments] {
    absl::StatusOr<net::Topology> topology = net::ReadTopology(arguments->path);
    if (!topology.ok()) return Refuse(topology.status().message());
    return RunNet(*std::move(topology), arguments->own, arguments->test, {"net", arguments->path});
  };
  return subcommand;
}

}  // namespace lockstep::cli
