#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "tester/models/hybrid/spaceex/passes.h"
#include "tester/text/encoding.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"

namespace lockstep::spaceex {
namespace {

// Removes it from `text`, up to the first of `ends`.
absl::string_view TakeUntil(absl::string_view& text, absl::string_view ends) {
  const absl::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

bool IsKey(absl::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char letter) {
    return absl::ascii_isalnum(letter) || absl::StrContains("-_.", letter);
  });
}

}  // namespace

absl::StatusOr<Config> ParseConfig(absl::string_view bytes, const std::string& path) {
  RETURN_IF_ERROR(vclock::CheckFileSize(bytes, path, kMaxConfigBytes));
  ASSIGN_OR_RETURN(const std::string text, text::ToUtf8(bytes, path, text::StrayBytes::kKeep));
  Config config = {.path = path};
  const std::map<std::string, text::Source*> wanted = {{"system", &config.system},
                                                       {"initially", &config.initially},
                                                       {"forbidden", &config.forbidden}};
  int line = 1;
  const auto refuse = [&](const auto&... message) {
    return text::InvalidAt(text::FileLine(path, line), message...);
  };
  for (absl::string_view rest = text; !rest.empty(); ++line) {
    const std::string key(absl::StripAsciiWhitespace(TakeUntil(rest, "=#\n")));
    if (absl::ConsumePrefix(&rest, "=")) {
      if (!IsKey(key) || absl::StartsWith(rest, "=")) {
        return refuse(
            "a line needs the form key = value; put quotes round a value of several lines");
      }
      absl::string_view value = absl::StripAsciiWhitespace(TakeUntil(rest, "\"#\n"));
      const int first_line = line;
      if (value.empty() && absl::ConsumePrefix(&rest, "\"")) {
        value = TakeUntil(rest, "\"");
        if (!absl::ConsumePrefix(&rest, "\"")) return refuse("this quote is never closed");
        line += static_cast<int>(std::ranges::count(value, '\n'));
      }
      const bool more = !absl::StripAsciiWhitespace(TakeUntil(rest, "#\n")).empty();
      if (const auto found = wanted.find(key); found != wanted.end()) {
        if (more) return refuse("the quotes must be round all of the value of ", key);
        if (!found->second->file.empty()) return refuse(key, " is given twice");
        *found->second = {path, first_line, std::string(value)};
      } else if (const auto meant = text::NearestName(key, {"initially", "forbidden"})) {
        return refuse("unknown key '", key, "'; did you mean '", *meant, "'?");
      }
    } else if (!key.empty() && !absl::StartsWith(key, "[")) {
      return refuse(R"(a line needs a key and a value, as in system = "plant")");
    }
    TakeUntil(rest, "\n");
    absl::ConsumePrefix(&rest, "\n");
  }
  return config;
}

}  // namespace lockstep::spaceex
