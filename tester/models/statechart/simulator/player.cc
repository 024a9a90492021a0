#include "tester/models/statechart/simulator/player.h"

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <optional>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/text/xml_file.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/random.h"
#include "vclock/base/terminal.h"

namespace lockstep::statechart {
namespace {

using Result = Playback::Result;
using vclock::OnOneLine;

constexpr size_t kMaxInputBytes = 4096;

Chooser ChooserFor(std::optional<uint64_t> seed) {
  if (!seed) return [](int) { return 0; };
  return [random = vclock::Random(*seed)](int count) mutable {
    return static_cast<int>(random.Below(count));
  };
}

class Player {
 public:
  Player(const Simulator& simulator, const PlayOptions& options, const PlayListener& listener)
      : options_(options),
        listener_(listener),
        simulator_(simulator),
        session_(simulator, ChooserFor(options.seed), options.max_steps) {}

  Playback Run() && {
    for (const std::string& warning : design_.warnings) Warn(warning);
    Show("", session_.Start());
    if (options_.random_inputs) {
      PlayAtRandom();
    } else if (options_.inputs.empty() && CanGoOn()) {
      PlayStandardInput();
    } else {
      for (const std::string& word : options_.inputs) {
        if (CanGoOn()) Refuse(Play(word));
      }
    }
    return std::move(playback_);
  }

 private:
  bool CanGoOn() const { return playback_.result == Result::kOk && is_heard_; }

  void PlayAtRandom() {
    // A stream of its own, so that the inputs, typed with the same seed, give the same run.
    vclock::Random random(~*options_.seed);
    for (uint64_t i = 0; i < *options_.random_inputs && CanGoOn(); ++i) {
      const std::vector<std::string> inputs = UsefulInputs();
      if (inputs.empty())
        return Warn("warning: the run ends early, since no input or time is awaited");
      Refuse(Play(random.Pick(inputs)));
    }
  }

  // UTF-8 is played as it comes, so that a program can react to each answer.
  void PlayStandardInput() {
    is_typed_ = isatty(STDIN_FILENO) != 0;
    const bool is_utf16 = !is_typed_ && std::cin.peek() >= 0xFE;
    if (!is_utf16) return PlayLines(std::cin);
    std::string bytes;
    for (char byte = 0; bytes.size() <= text::kMaxXmlBytes && std::cin.get(byte);) bytes += byte;
    const absl::StatusOr<std::string> text = text::ToUtf8(bytes, "standard input");
    if (!text.ok() || bytes.size() > text::kMaxXmlBytes) {
      return Refuse(Invalid("standard input is neither UTF-8, nor UTF-16 of at most ",
                            text::kMaxXmlBytes >> 20, " MiB"));
    }
    std::istringstream lines(*text);
    PlayLines(lines);
  }

  void PlayLines(std::istream& lines) {
    std::string buffer(kMaxInputBytes + 1, '\0');
    for (int64_t number = 1; CanGoOn(); ++number) {
      if (is_typed_) {
        std::fprintf(stderr, "%s> ", OnOneLine(absl::StrJoin(UsefulInputs(), ", ")).c_str());
      }
      lines.getline(buffer.data(), std::ssize(buffer));
      if (lines.gcount() == 0) break;
      const std::string place = absl::StrCat("standard input:", number);
      const absl::string_view line(buffer.data(), lines.gcount() - (lines.good() ? 1 : 0));
      if (lines.fail() || absl::StrContains(line, '\0')) {
        return Refuse(
            ErrorAt(place, "this is not a line of text of at most ", kMaxInputBytes, " bytes"));
      }
      for (const absl::string_view part :
           absl::StrSplit(absl::StripPrefix(line, "\xEF\xBB\xBF"), '\r')) {
        PlayLine(absl::StripAsciiWhitespace(part), place);
      }
    }
    if (is_typed_ && CanGoOn()) std::fputs("\n", stderr);
  }

  void Refuse(const absl::Status& status) {
    if (!status.ok()) Stop(Result::kError, std::string(status.message()));
  }

  void Warn(const std::string& warning) {
    vclock::Warn(OnOneLine(warning));
    playback_.warnings.push_back(warning);
  }

  void Stop(Result result, const std::string& problem) {
    playback_.result = result;
    playback_.problem = problem;
  }

  // The awaited events, and the time until something is due.
  std::vector<std::string> UsefulInputs() const {
    std::vector<std::string> inputs;
    for (const int event : session_.AwaitedInputs()) inputs.push_back(design_.events[event].name);
    if (const std::optional<vclock::Duration> due = Simulator::NextDue(session_.state())) {
      inputs.push_back("wait " + vclock::FormatDuration(*due));
    }
    return inputs;
  }

  // At a terminal, a slip does not end the run.
  void PlayLine(absl::string_view line, const std::string& place) {
    if (line.empty() || line.front() == '#' || !CanGoOn()) return;
    const absl::Status status = Play(std::string(line));
    if (status.ok()) return;
    if (is_typed_) return vclock::Warn(std::string(status.message()));
    Refuse(ErrorAt(place, status.message()));
  }

  absl::Status Play(const std::string& text) {
    if (text.empty()) return Invalid("an input is empty");
    absl::string_view time = text;
    if (absl::ConsumePrefix(&time, "wait ")) time = absl::StripLeadingAsciiWhitespace(time);
    const bool is_time = time.size() < text.size() || absl::ascii_isdigit(text.front());
    std::optional<vclock::Duration> wait;
    if (is_time && FindNamed(design_.events, text) == kNone) {
      ASSIGN_OR_RETURN(wait, ParseTime(time, design_.unit));
    }
    if (wait && *wait > vclock::kCentury - session_.state().now) {
      return Invalid(Excerpt(text) + " would make the run longer than a century");
    }
    if (!is_typed_) listener_.on_input(text);
    if (wait) {
      Show(text, session_.Wait(*wait));
    } else if (const int event = FindEvent(design_, text); event != kNone) {
      Show(text, session_.Send(event));
    } else {
      Warn("warning: " + NoSuch("event", text, NamesOf(design_.events)));
      Show(text, {});
    }
    return absl::OkStatus();
  }

  void Show(const std::string& input, const Turn& turn) {
    is_heard_ = listener_.on_turn({simulator_, input, turn, session_.state()});
    if (turn.fault)
      Stop(Result::kFault, absl::StrCat(turn.fault->place, ": fault: ", turn.fault->message));
    if (turn.has_too_many_sends) {
      Stop(Result::kUnsettled, absl::StrCat("an object has more than ", kMaxPendingSends,
                                            " delayed sends pending; is a cancel missing?"));
    }
    if (turn.has_too_many_steps) {
      Stop(Result::kUnsettled,
           absl::StrCat("the design has not settled ", options_.max_steps, " steps after ",
                        input.empty() ? "its start" : Excerpt(input),
                        "; if it is not in an endless loop, raise --max-steps"));
    }
  }

  const PlayOptions& options_;
  const PlayListener& listener_;
  const Simulator& simulator_;
  const Design& design_ = simulator_.design();
  Session session_;
  bool is_typed_ = false;
  bool is_heard_ = true;
  Playback playback_;
};

}  // namespace

Playback Play(const Simulator& simulator, const PlayOptions& options,
              const PlayListener& listener) {
  return Player(simulator, options, listener).Run();
}

}  // namespace lockstep::statechart
