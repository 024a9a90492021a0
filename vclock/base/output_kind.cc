#include "vclock/base/output_kind.h"

#include <string_view>

namespace lockstep::vclock {

std::optional<OutputKind> KindOfOutput(absl::string_view start) {
  using std::string_view_literals::operator""sv;
  const std::string_view text(start.data(), start.size());
  for (const auto& [kind, opening] : {
           std::pair(OutputKind::kLog, "lockstep-log 1\nseed "sv),
           {OutputKind::kTrace, R"({"displayTimeUnit":"ns","traceEvents":[)"sv},
           {OutputKind::kCapture, "\x4d\x3c\xb2\xa1\2\0\4\0\0\0\0\0\0\0\0\0\xff\xff\0\0"sv},
           {OutputKind::kCapture, "\n\r\r\n\x1c\0\0\0\x4d\x3c\x2b\x1a"sv},  // With no options.
           {OutputKind::kJunit, "<?xml version=\"1.0\"?>\n<testsuites name=\""sv},
           {OutputKind::kResults, R"({"format":"lockstep-results")"sv},
       }) {
    if (text.starts_with(opening)) return kind;
  }
  if (text.starts_with('<') && text.find("<title>Lockstep report") != std::string_view::npos) {
    return OutputKind::kPage;
  }
  const size_t after_time = text.find_first_not_of("0123456789.");
  if (after_time > 0 && after_time == text.find(" node ") && after_time < text.size()) {
    return OutputKind::kTranscript;
  }
  return std::nullopt;
}

}  // namespace lockstep::vclock
