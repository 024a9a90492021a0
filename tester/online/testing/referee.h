// Judges traces such as "1ms ping, 3ms pong(2)". A unit is a millisecond.
#ifndef TESTER_ONLINE_TESTING_REFEREE_H_
#define TESTER_ONLINE_TESTING_REFEREE_H_

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "tester/online/testing/recorded.h"
#include "tester/online/testing/subject.h"
#include "tester/online/testing/zones.h"
#include "vclock/base/duration_text.h"

namespace lockstep::online {

struct Referee {
  std::string xta;
  std::vector<ActionDeclaration> actions = {In("ping"), Out("pong")};
  Settings settings = {
      .timing = {.unit = {1'000'000}}, .duration = std::chrono::milliseconds(100), .passive = true};
  std::vector<Event> seen;

  Result Judge(const std::string& trace) {
    const Subject subject("clock x, y;\n" + xta, actions);
    std::vector<Event> events;
    for (const absl::string_view item : absl::StrSplit(trace, ", ", absl::SkipEmpty())) {
      const std::pair<std::string, std::string> words = absl::StrSplit(item, ' ');
      events.push_back(
          {vclock::ParseDuration(words.first).value(), ParseLabel(actions, words.second).value()});
    }
    Recorded program(subject.interface, events);
    seen.clear();
    return TestWithZones(subject.interface, InferPartition(subject.interface).value(), settings,
                         program, [&](const Event& event) { seen.push_back(event); })
        .value();
  }

  Cause operator()(const std::string& trace) { return Judge(trace).cause; }
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TESTING_REFEREE_H_
