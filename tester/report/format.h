// The pieces of text and JSON that the writers share.
#ifndef TESTER_REPORT_FORMAT_H_
#define TESTER_REPORT_FORMAT_H_

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "tester/online/result.h"
#include "vclock/base/containers.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/json.h"

namespace lockstep::report {

using Lines = std::vector<std::string>;
using vclock::Dump;
using vclock::Json;
using vclock::Seconds;

// "FAIL: REASON".
std::string Headline(Verdict verdict, const std::string& reason);

// The heading and a colon, and under it the lines, indented. Empty if there are none.
std::string Section(const std::string& heading, const Lines& lines);

// "SUBJECT may not repeat: WHY.", on a line. Empty if `why` is.
std::string MayNotRepeat(const std::string& subject, const std::string& why);

// The first `most` items, and then one that says "and 3 more" and the `hint`.
Lines Abridged(Lines items, size_t most, const char* hint = "");

// A row of the answers of `check` and `verify`: "holds    no deadlock".
std::string AnswerRow(const char* answer, const std::string& question);

// `words` are in the order of the enumeration.
template <typename Enum>
const char* WordFor(Enum value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<size_t>(value)];
}

template <typename Value>
Json OrNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

inline Json UnlessEmpty(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline std::string JsonLine(const Json& json) { return Dump(json) + "\n"; }

}  // namespace lockstep::report

#endif  // TESTER_REPORT_FORMAT_H_
