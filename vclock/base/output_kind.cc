#include "vclock/base/output_kind.h"

#include <algorithm>
#include <string_view>

namespace lockstep::vclock {
namespace {

using std::string_view_literals::operator""sv;

struct OutputSign {
  OutputKind kind;
  std::string_view opening;
  std::string_view later = "";  // Comes anywhere in the start.
};

constexpr OutputSign kOutputSigns[] = {
    {OutputKind::kLog, "lockstep-log 1\nseed "},
    {OutputKind::kTrace, R"({"displayTimeUnit":"ns","traceEvents":[)"},
    {OutputKind::kCapture, "\x4d\x3c\xb2\xa1\2\0\4\0\0\0\0\0\0\0\0\0\xff\xff\0\0"sv},
    {OutputKind::kCapture, "\n\r\r\n\x1c\0\0\0\x4d\x3c\x2b\x1a"sv},  // With no options.
    {OutputKind::kTranscript, " node "},                             // After a time.
    {OutputKind::kJunit, "<?xml version=\"1.0\"?>\n<testsuites name=\""},
    {OutputKind::kPage, "<", "<title>Lockstep report"},
    {OutputKind::kResults, R"({"format":"lockstep-results")"},
    {OutputKind::kTronLog, "", "precision "},
    {OutputKind::kTronBenchmark, "", "\n0 "},
    {OutputKind::kTronVerbose, "", "TEST"},
};

bool HasSign(absl::string_view start, const OutputSign& sign) {
  std::string_view text(start.data(), start.size());
  if (sign.kind == OutputKind::kTranscript) {
    const size_t after_time = text.find_first_not_of("0123456789.");
    if (after_time == 0 || after_time == std::string_view::npos) return false;
    text.remove_prefix(after_time);
  }
  return text.starts_with(sign.opening) && text.find(sign.later) != std::string_view::npos;
}

}  // namespace

bool IsOutput(absl::string_view start, OutputKind kind) {
  return std::ranges::any_of(kOutputSigns, [&](const OutputSign& sign) {
    return sign.kind == kind && HasSign(start, sign);
  });
}

bool IsSurelyOutput(absl::string_view start) {
  return std::ranges::any_of(kOutputSigns, [&](const OutputSign& sign) {
    return !sign.opening.empty() && HasSign(start, sign);
  });
}

}  // namespace lockstep::vclock
