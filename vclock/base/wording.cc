#include "vclock/base/wording.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace lockstep::vclock {
namespace {

void AppendShellWord(std::string* line, const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("%+,-./:=@_", c);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) {
    *line += word;
  } else {
    absl::StrAppend(line, "'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
  }
}

}  // namespace

std::string Plural(uint64_t count, absl::string_view noun) {
  const char* ending = absl::EndsWith(noun, "s") ? "es" : "s";
  return absl::StrCat(count, " ", noun, count == 1 ? "" : ending);
}

std::string SignalName(int number) {
  const char* name = sigabbrev_np(number);
  return name == nullptr ? absl::StrCat("signal ", number) : absl::StrCat("SIG", name);
}

std::string DescribeSignal(int number) {
  const char* meaning = sigdescr_np(number);
  return SignalName(number) + (meaning == nullptr ? "" : absl::StrCat(" (", meaning, ")"));
}

std::string DescribeExit(int wait_status) {
  if (WIFEXITED(wait_status)) return absl::StrCat("exited with status ", WEXITSTATUS(wait_status));
  return "crashed with " + DescribeSignal(WTERMSIG(wait_status));
}

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string ShellLine(const Words& words) { return absl::StrJoin(words, " ", AppendShellWord); }

}  // namespace lockstep::vclock
