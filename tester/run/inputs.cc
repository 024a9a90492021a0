#include "tester/run/inputs.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/adapter/log/log_reader.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/output_file.h"

namespace lockstep::run {
namespace {

using vclock::Duration;

absl::StatusOr<online::Event> ParseInput(const Declarations& actions, absl::string_view text,
                                         Duration previous) {
  std::vector<absl::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  online::Event input;
  if (const std::optional<online::Order> order = online::OrderNamed(words.back())) {
    input.order = *order;
    words.pop_back();
  }
  if (words.size() != 2) {
    return Invalid("write a time and an action, as in '9s press; +1s set(3)'");
  }
  const bool relative = absl::ConsumePrefix(words.data(), "+");
  ASSIGN_OR_RETURN(const Duration time, vclock::ParseDuration(words[0]));
  input.time = time + (relative ? previous : Duration());
  if (input.time < previous) {
    return Invalid("it is earlier than the input before it; a delay needs a +");
  }
  if (input.time > vclock::kCentury) return Invalid("it is over a century away");
  ASSIGN_OR_RETURN(input.action, online::ParseLabel(actions, words[1]));
  const online::ActionDeclaration& declared = actions[input.action.declaration];
  if (declared.direction != online::Direction::kInput) {
    return Invalid("that is an output");
  }
  if (declared.simulated) {
    return Invalid("an FMU raises that input, and the tester cannot give it");
  }
  return input;
}

}  // namespace

std::string InputsText(const Declarations& actions, const Inputs& inputs) {
  std::string text;
  Duration previous{};
  for (const online::Event& input : inputs) {
    absl::StrAppend(&text, text.empty() ? "" : "; +", vclock::FormatDuration(input.time - previous),
                    " ", online::Label(actions, input.action), SuffixFor(input.order));
    previous = input.time;
  }
  return inputs.empty() ? "none" : text;
}

absl::StatusOr<Inputs> ParseInputs(const Declarations& actions, absl::string_view text) {
  Inputs inputs;
  if (absl::StripAsciiWhitespace(text) == "none") return inputs;
  for (absl::string_view item :
       absl::StrSplit(text, absl::ByAnyChar(";\n"), absl::SkipWhitespace())) {
    item = absl::StripAsciiWhitespace(item);
    auto input = ParseInput(actions, item, inputs.empty() ? Duration() : inputs.back().time);
    if (!input.ok()) {
      return Invalid("in '", item, "': ", input.status().message());
    }
    inputs.push_back(*std::move(input));
  }
  return inputs;
}

absl::StatusOr<Inputs> ReadInputs(const Declarations& actions, const std::string& log_path) {
  ASSIGN_OR_RETURN(auto reader, adapter::LogReader::Open(log_path, actions));
  for (Inputs inputs; inputs.size() <= kMaxListedInputs;) {
    ASSIGN_OR_RETURN(std::optional<online::Event> event, reader.Next());
    if (!event) return inputs;
    if (actions[event->action.declaration].IsGivenByTester()) inputs.push_back(*std::move(event));
  }
  return Invalid(log_path + ": a list can have a million inputs at most");
}

absl::StatusOr<std::string> SaveInputs(const Declarations& actions, const Inputs& inputs) {
  std::error_code ignored;  // The file then goes into the current folder.
  std::string path = std::filesystem::temp_directory_path(ignored) / "lockstep-inputs-XXXXXX";
  if (!vclock::Descriptor(mkstemp(path.data())).valid()) return absl::ErrnoToStatus(errno, path);
  std::string text = "lockstep-log 1\n";
  for (const online::Event& input : inputs) text += adapter::LogLine(actions, input);
  if (absl::Status written = vclock::WriteWholeFile(path, text); !written.ok()) {
    vclock::RemoveOutput(path);
    return written;
  }
  return path;
}

}  // namespace lockstep::run
