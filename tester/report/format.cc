#include "tester/report/format.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "vclock/base/terminal.h"

namespace lockstep::report {

std::string Headline(Verdict verdict, const std::string& reason) {
  return absl::StrCat(absl::AsciiStrToUpper(Name(verdict)), ": ", reason);
}

std::string Section(const std::string& heading, const Lines& lines) {
  if (lines.empty()) return "";
  return absl::StrCat(heading, ":\n  ", absl::StrJoin(lines, "\n  "), "\n");
}

std::string MayNotRepeat(const std::string& subject, const std::string& why) {
  if (why.empty()) return "";
  return absl::StrCat(subject, " may not repeat: ", vclock::EscapeControls(why), ".\n");
}

Lines Abridged(Lines items, size_t most, const char* hint) {
  if (const size_t count = items.size(); count > most) {
    items.resize(most);
    items.push_back(absl::StrCat("and ", count - most, " more", hint));
  }
  return items;
}

std::string AnswerRow(const char* answer, const std::string& question) {
  return absl::StrFormat("%-8s %s\n", answer, question);
}

}  // namespace lockstep::report
