#include "tester/report/live_view.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tester/models/timed/model/outline.h"
#include "tester/online/zones/space.h"
#include "tester/report/network.h"
#include "tester/report/outcome.h"
#include "tester/run/formats.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/terminal.h"

namespace lockstep::report {
namespace {

using vclock::Duration;

constexpr auto kRedrawing = std::chrono::milliseconds(80);
constexpr size_t kEventsShown = 10;
constexpr size_t kMostStatesShown = 200;
constexpr int kBarWidth = 24;

std::string ClockText(Duration time) {
  const int64_t milliseconds = time / std::chrono::milliseconds(1);
  return absl::StrFormat("%d:%02d:%02d.%03d", milliseconds / 3'600'000, milliseconds / 60'000 % 60,
                         milliseconds / 1000 % 60, milliseconds % 1000);
}

// "Lamp  Off [On] Dimming". Several are marked if the model may be in any of them.
std::string ProcessLine(const model::Model& model, int number, const std::vector<bool>& possible,
                        size_t name_width, size_t width) {
  const model::Process& process = model::ShownProcesses(model)[number];
  std::string all = absl::StrFormat("  %-*s ", name_width, process.name);
  std::string marked = all;
  for (int i = 0; i < std::ssize(possible); ++i) {
    if (!model::CountsAsLocation(model, {number, i})) continue;
    const std::string& name = process.locations[i].name;
    absl::StrAppend(&all, possible[i] ? "[" : " ", name, possible[i] ? "]" : " ");
    if (possible[i]) absl::StrAppend(&marked, "[", name, "]");
  }
  return all.size() < width ? all : marked;
}

// The view on a terminal, which is redrawn in place.
class Picture {
 public:
  Picture(const run::Setup& setup, const run::Options& options)
      : model_(setup.model.get()),
        speed_(*options.world.speed),
        duration_(options.duration.value_or(setup.spec.duration)) {
    if (!setup.format->is_timed()) origin_ = Duration::zero();
  }

  void NoteTime(vclock::Instant now) {
    world_time_ = now - vclock::kWorldStart;
    if (vclock::RealClock::now() >= next_drawing_) Draw();
  }

  void NoteStates(Duration now, online::ZoneTracker& tracker) {
    if (!origin_) origin_ = world_time_ - now;
    states_.clear();
    std::vector<std::vector<int32_t>> passing;
    for (auto& state : tracker.StatesAt(now)) {
      auto& kind = online::IsCommitted(*model_, state) ? passing : states_;
      if (kind.size() < kMostStatesShown) kind.push_back(std::move(state.discrete));
    }
    if (states_.empty()) states_ = std::move(passing);
  }

  void NoteEvent(std::string line) {
    if (events_.size() == kEventsShown) events_.pop_front();
    events_.push_back(std::move(line));
  }

  // The picture must fit, or the cursor could not go back to its top.
  void Draw() {
    next_drawing_ = vclock::RealClock::now() + kRedrawing;
    winsize size{};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    const size_t width = size.ws_col > 0 ? size.ws_col : 80;
    const size_t height = std::max<size_t>(size.ws_row > 0 ? size.ws_row : 24, 6) - 1;

    std::vector<std::string> lines = {ClockLine()};
    for (const auto& part :
         {network ? NetworkPanel(*network) : std::vector<std::string>(), ModelLines(width)}) {
      if (!part.empty()) lines.emplace_back();
      lines.insert(lines.end(), part.begin(), part.end());
    }
    lines.resize(std::min(lines.size(), height - 4));
    lines.emplace_back();
    const auto room = static_cast<ptrdiff_t>(std::min(events_.size(), height - lines.size()));
    lines.insert(lines.end(), events_.end() - room, events_.end());

    // The terminal itself cuts long lines, while its wrapping is off.
    std::string picture = lines_drawn_ > 0 ? absl::StrCat("\r\x1b[", lines_drawn_, "A") : "";
    picture += "\x1b[?7l\x1b[1m";
    for (const std::string& line : lines) absl::StrAppend(&picture, "\x1b[2K", line, "\x1b[0m\n");
    Print(picture + "\x1b[?7h\x1b[J");
    lines_drawn_ = lines.size();
  }

  std::shared_ptr<const run::NetworkSummary> network;

 private:
  std::vector<std::string> ModelLines(size_t width) const {
    if (states_.empty()) return {};
    size_t name_width = 0;
    const std::vector<model::Process>& processes = model::ShownProcesses(*model_);
    std::vector<std::vector<bool>> possible;
    for (const model::Process& process : processes) {
      name_width = std::max(name_width, process.name.size());
      possible.emplace_back(process.locations.size());
    }
    for (const auto& state : states_) {
      model::ForEachShownLocation(*model_, state, [&](model::Part location) {
        possible[location.process][location.number] = true;
      });
    }
    std::vector<std::string> lines;
    lines.reserve(processes.size());
    for (int process = 0; process < std::ssize(processes); ++process) {
      lines.push_back(ProcessLine(*model_, process, possible[process], name_width, width));
    }
    for (size_t index = 0; index < model_->variables.size(); ++index) {
      const model::Variable& variable = model_->variables[index];
      if (!model::IsShown(*model_, variable)) continue;
      const auto [least, most] =
          std::ranges::minmax_element(states_, {}, [&](const auto& state) { return state[index]; });
      std::string text =
          absl::StrCat("  ", variable.name, "=", semantics::FormatValue(variable, (*least)[index]));
      if ((*most)[index] != (*least)[index]) {
        absl::StrAppend(&text, "..", semantics::FormatValue(variable, (*most)[index]));
      }
      if (lines.size() == processes.size() || lines.back().size() + text.size() >= width) {
        lines.emplace_back();
      }
      lines.back() += text;
    }
    return lines;
  }

  std::string ClockLine() const {
    const Duration now = origin_ ? world_time_ - *origin_ : Duration::zero();
    const auto done = static_cast<size_t>(
        std::clamp(std::chrono::duration<double>(now) / duration_, 0.0, 1.0) * kBarWidth);
    return absl::StrFormat("%s  [%-*s] of %s, at %gx", ClockText(now), kBarWidth,
                           std::string(done, '#'), vclock::FormatDuration(duration_), speed_);
  }

  const model::Model* model_;
  double speed_;
  Duration duration_;

  Duration world_time_{};
  std::optional<Duration> origin_;            // Of model time, once known.
  std::vector<std::vector<int32_t>> states_;  // The discrete part of each.
  std::deque<std::string> events_;

  vclock::RealInstant next_drawing_;
  size_t lines_drawn_ = 0;
};

void EchoNodes(const net::NodeEvent& event) {
  using Kind = net::NodeEvent::Kind;
  if (event.kind != Kind::kPrints && event.kind != Kind::kWarns) return;
  std::fputs(run::TranscriptLine(event).c_str(), event.kind == Kind::kPrints ? stdout : stderr);
}

}  // namespace

absl::StatusOr<run::Report> InLiveView(
    const run::Setup& setup, const run::Options& options,
    absl::FunctionRef<absl::StatusOr<run::Report>(run::Observers)> run) {
  const vclock::WorldOptions& world = options.world;
  run::Observers observers;
  if (!std::isfinite(world.speed.value_or(INFINITY)) ||
      world.clock != vclock::ClockKind::kVirtual) {
    if (!setup.has_model()) observers.on_network_event = EchoNodes;
    return run(std::move(observers));
  }
  const char* terminal = std::getenv("TERM");
  const bool redraws = isatty(STDOUT_FILENO) != 0 && absl::NullSafeStringView(terminal) != "dumb";
  Picture picture(setup, options);
  const auto tell = [&](Duration time, const std::string& text) {
    const std::string line = absl::StrCat("  ", ClockText(time), "  ", text);
    redraws ? picture.NoteEvent(line) : Print(line + "\n");
  };
  observers.on_network_start = [&](auto network) { picture.network = std::move(network); };
  observers.on_network_event = [&](const net::NodeEvent& event) {
    tell(event.time, vclock::EscapeControls(net::Describe(event)));
  };
  observers.on_event = [&, &actions = setup.spec.actions](const online::Event& event) {
    if (picture.network) return;  // Its own events say more.
    const bool input = actions[event.action.declaration].direction == online::Direction::kInput;
    tell(event.time, (input ? "input   " : "output  ") + online::Label(actions, event.action));
  };
  if (redraws) observers.on_paced_step = std::bind_front(&Picture::NoteTime, &picture);
  if (redraws && setup.format->is_timed()) {
    observers.watch = std::bind_front(&Picture::NoteStates, &picture);
  }
  absl::StatusOr<run::Report> report = run(std::move(observers));
  if (redraws) picture.Draw();
  Print("\n");
  return report;
}

}  // namespace lockstep::report
