// What a system file says, checked as far as that can be done without its charts.
#ifndef TESTER_MODELS_STATECHART_INPUT_SYSTEM_FILE_H_
#define TESTER_MODELS_STATECHART_INPUT_SYSTEM_FILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

inline constexpr size_t kMaxChartFiles = 100;

// What is left out keeps the value that the charts give it.
struct SystemFile {
  struct QueueEntry {
    Text name;
    std::optional<int> size;
    std::optional<Queue::Policy> policy;
  };

  struct ObjectEntry {
    std::string place;
    std::optional<Text> name;
    std::optional<Text> chart;
    std::optional<Text> queue;
    std::optional<int> count;
    std::optional<bool> created;
  };

  struct VariableEntry {
    Text name;
    std::optional<Text> chart;
    std::optional<std::pair<int64_t, int64_t>> range;
    std::optional<int64_t> initial;
    bool is_boolean = false;  // `initial` was written as true or false.
  };

  struct Mark {
    Text state;
    bool Vertex::* flag = nullptr;
  };

  std::vector<Text> charts;  // Paths that can be opened from the working directory.
  std::vector<Text> machines;
  std::optional<vclock::Duration> unit;
  std::optional<std::vector<Text>> inputs;
  std::optional<std::vector<Text>> outputs;
  std::vector<Text> initial;
  std::vector<Mark> marks;
  std::vector<QueueEntry> queues;
  std::vector<ObjectEntry> objects;
  std::vector<VariableEntry> variables;
  std::vector<Binding> bindings;
};

absl::StatusOr<SystemFile> ReadSystemFile(const std::string& path);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_INPUT_SYSTEM_FILE_H_
