// The table of model formats. No other code asks which one a model is written in.
#ifndef TESTER_RUN_FORMATS_H_
#define TESTER_RUN_FORMATS_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/online/hybrid/tracker.h"
#include "tester/run/report.h"
#include "tester/run/setup.h"

namespace lockstep::run {

// What the queries that are read along with a model are for.
enum class QueryUse { kProfile, kPurposes };

// A model without a spec, as `lockstep check` takes it.
struct ModelFile {
  std::string path;
  std::string config;  // Of a SpaceEx model. Empty for the one beside it.
  uppaal::ReadOptions reading;
};

struct ModelFormat {
  const char* name;  // As in "this is a SpaceEx model".
  bool (*recognises)(const std::string& path);

  // Fills in the setup up to `automata`, and lists in `files` those that the model does not. It may
  // complete the spec, as with the unit and the actions of a statechart.
  absl::StatusOr<Setup> (*read_for_test)(spec::Spec spec);

  // Where the model leaves its surroundings open, they may give any input.
  absl::StatusOr<model::Model> (*read_alone)(const ModelFile& file);

  // Reads the spec's model with these queries compiled, and completes the spec likewise. Null
  // unless the format comes down to timed automata, which searches, guides, profiles and suites
  // need.
  absl::StatusOr<model::Model> (*read_with_queries)(spec::Spec& spec,
                                                    const std::vector<std::string>& queries,
                                                    QueryUse use);

  // Null for timed automata.
  std::unique_ptr<online::Tracker> (*make_tracker)(const Setup& setup,
                                                   const online::Settings& settings,
                                                   hybrid::Values values);

  Vocabulary words;

  bool is_timed() const { return read_with_queries != nullptr; }
};

// By the file's name and content. A config says that it is SpaceEx's.
const ModelFormat& FormatOf(const std::string& path, const std::string& config = "");

// That of a network without a monitor.
extern const ModelFormat kNoModel;

// An error unless the model's format is timed. `feature` is such as "--guide".
absl::Status NeedsTimedAutomata(const Setup& setup, const std::string& feature);

// The parts of rows that have files of their own.
absl::StatusOr<model::Model> ReadStatecharts(spec::Spec& spec,
                                             const std::vector<std::string>& queries, QueryUse use);
absl::StatusOr<model::Model> ReadStatechartsAlone(const ModelFile& file);

}  // namespace lockstep::run

#endif  // TESTER_RUN_FORMATS_H_
