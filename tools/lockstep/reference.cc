#include "tools/lockstep/reference.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace lockstep::cli {
namespace {

using Kind = Flag::Kind;
using Words = std::vector<std::string>;

// Only to describe them: their targets are gone.
Flags FlagsOf(const Subcommand& subcommand) {
  Flags declared;
  const auto keep = [&](const Flags& flags) {
    declared = flags;
    return absl::CancelledError();
  };
  subcommand.main({.read = keep}).IgnoreError();
  return declared;
}

bool IsOption(const Flag& flag) { return flag.name.starts_with('-'); }

bool IsFile(const std::string& word) { return word.starts_with("FILE") || word == "LIBRARY"; }

bool IsPlaceholder(const std::string& word) {
  return IsFile(word) || std::ranges::none_of(word, absl::ascii_islower);
}

// Safe at the start of a line, and with ASCII signs that can be copied into a shell.
std::string Escaped(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"},
                                            {"-", "\\-"},
                                            {"'", "\\(aq"},
                                            {"`", "\\(ga"},
                                            {"^", "\\(ha"},
                                            {"~", "\\(ti"},
                                            {"\n", "\n.br\n\\&"}});
}

std::string Bold(const std::string& text) { return "\\fB" + Escaped(text) + "\\fR"; }
std::string Italic(const std::string& text) { return "\\fI" + Escaped(text) + "\\fR"; }

std::string Term(const Flag& flag) {
  if (!IsOption(flag)) return Italic(flag.name);
  std::string term = Bold(flag.name);
  const char* separator = " ";
  for (const std::string& value : Words(absl::StrSplit(flag.value_name, '|', absl::SkipEmpty()))) {
    absl::StrAppend(&term, separator, IsPlaceholder(value) ? Italic(value) : Bold(value));
    separator = "|";
  }
  return term;
}

std::string Synopsis(const std::string& name, const Flags& flags) {
  std::string line = Bold("lockstep " + name);
  if (std::ranges::any_of(flags, IsOption)) line += " [" + Italic("OPTION") + "]...";
  bool has_argument = false;
  for (const Flag& flag : flags) {
    if (IsOption(flag)) continue;
    std::string words = Italic(flag.name);
    if (flag.kind != Kind::kArgument && flag.kind != Kind::kOptionalArgument) words += "...";
    if (flag.kind == Kind::kCommand) words = absl::StrCat(Bold("--"), " ", words);
    const bool optional = flag.kind == Kind::kOptionalArgument ||
                          flag.kind == Kind::kOptionalArguments ||
                          (flag.kind == Kind::kCommand && has_argument);
    absl::StrAppend(&line, optional ? " [" : " ", words, optional ? "]" : "");
    has_argument = true;
  }
  return line;
}

std::string Offer(const Words& candidates, const std::string& start) {
  std::string answer = "words\n";
  for (const std::string& word : std::set(candidates.begin(), candidates.end())) {
    if (word.starts_with(start)) absl::StrAppend(&answer, word, "\n");
  }
  return answer;
}

std::string OfferValues(const Flag& flag, const Words& arguments, const std::string& start) {
  if (flag.choices) return Offer(flag.choices(arguments), start);
  const std::string& value = IsOption(flag) ? flag.value_name : flag.name;
  if (value == "DIR") return "folders\n";
  if (value == "PID") return "processes\n";
  Words values = absl::StrSplit(value, '|', absl::SkipEmpty());
  const bool takes_file = !IsOption(flag) || std::ranges::any_of(values, IsFile);
  std::erase_if(values,
                [&](auto& word) { return IsPlaceholder(word) || !word.starts_with(start); });
  return takes_file && values.empty() ? "files\n" : Offer(values, start);
}

const Flag* OptionWithValue(const Flags& flags, const std::string& name) {
  const auto flag = std::ranges::find(flags, name, &Flag::name);
  const bool found = flag != flags.end() && IsOption(*flag);
  return found && flag->kind != Kind::kSwitch ? &*flag : nullptr;
}

// The flag that takes the argument after `count` others.
const Flag* NextArgument(const Flags& flags, size_t count) {
  for (const Flag& flag : flags) {
    if (IsOption(flag) || flag.kind == Kind::kCommand) continue;
    if (flag.TakesWords() || count-- == 0) return &flag;
  }
  return nullptr;
}

std::string CompleteWithin(const Subcommand& subcommand, const Words& before,
                           const std::string& start) {
  const Flags flags = FlagsOf(subcommand);
  const bool takes_command = std::ranges::find(flags, Kind::kCommand, &Flag::kind) != flags.end();
  Words arguments;
  const Flag* awaits_value = nullptr;
  for (const std::string& word : before) {
    if (word == "--" && takes_command) return "command\n";
    if (!awaits_value && !word.starts_with('-')) arguments.push_back(word);
    awaits_value = awaits_value ? nullptr : OptionWithValue(flags, word);
  }
  if (awaits_value) return OfferValues(*awaits_value, arguments, start);
  if (const size_t equals = start.find('='); equals != std::string::npos) {
    if (const Flag* flag = OptionWithValue(flags, start.substr(0, equals))) {
      return OfferValues(*flag, arguments, start.substr(equals + 1));
    }
  }
  const Flag* argument = NextArgument(flags, arguments.size());
  if (argument && !start.starts_with('-')) return OfferValues(*argument, arguments, start);
  if (subcommand.has_own_parser && !start.starts_with('-')) return "files\n";
  Words options = {"--help"};
  if (takes_command) options.emplace_back("--");
  for (const Flag& flag : flags) {
    if (IsOption(flag)) options.push_back(flag.name);
  }
  return Offer(options, start);
}

}  // namespace

std::string AsRoff(const std::vector<Subcommand>& subcommands) {
  std::string roff;
  for (const Subcommand& subcommand : subcommands) {
    absl::StrAppend(&roff, ".SS ", Escaped(subcommand.name), "\n");
    if (subcommand.has_own_parser) {
      absl::StrAppend(&roff, "@HELP@ ", subcommand.name, "\n");
      continue;
    }
    Flags flags = FlagsOf(subcommand);
    absl::StrAppend(&roff, Synopsis(subcommand.name, flags), "\n.PP\n", Escaped(subcommand.summary),
                    ".\n");
    std::ranges::stable_partition(flags, std::not_fn(IsOption));
    for (const Flag& flag : flags) {
      absl::StrAppend(&roff, ".TP\n", Term(flag), "\n", Escaped(flag.help), "\n");
    }
  }
  return roff;
}

std::string Complete(const std::vector<Subcommand>& subcommands, Words words) {
  if (words.empty()) words.emplace_back();
  const std::string& start = words.back();
  if (words.size() == 1) {
    if (start.starts_with('-')) return Offer({"--help", "--version"}, start);
    return Offer(Map(subcommands, &Subcommand::name), start);
  }
  const auto subcommand = std::ranges::find(subcommands, words.front(), &Subcommand::name);
  if (subcommand == subcommands.end()) return Offer({}, start);
  return CompleteWithin(*subcommand, {words.begin() + 1, words.end() - 1}, start);
}

}  // namespace lockstep::cli
