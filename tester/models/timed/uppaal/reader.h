// uppaal/ reads UPPAAL models, in XML or XTA, and their queries. Both formats are first parsed into
// the same syntax trees (parser.h, syntax.h). The sizes of a template's types and the
// ranges of its values depend on its arguments, so nothing is checked until the system line: each
// process is then type-checked by itself and given to the model's builder (passes.h). Every node
// keeps its place, so that even an error at run time can point into the file. docs/models.md
// describes what is accepted.
#ifndef TESTER_MODELS_TIMED_UPPAAL_READER_H_
#define TESTER_MODELS_TIMED_UPPAAL_READER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/timed/model/model.h"

namespace lockstep::uppaal {

struct ReadOptions {
  // Whether to compile the queries in the file. A bad query never makes the reading fail.
  bool file_queries = false;

  // More queries, which come after the file's: those in a file that has one on each line, as
  // UPPAAL's .q files do, and then single ones.
  std::string query_file;
  std::vector<std::string> queries;

  // Gives `not`, `and`, `or` and `imply` the precedence of UPPAAL 4.0, below assignment.
  bool old_precedence = false;
};

// The format is told from the content. An error is ready to print: it starts with "FILE:LINE: "
// (or "FILE: "), may go on with the text and a caret, and has no final newline. Its code is
// Unimplemented for a feature that is out of scope.
absl::StatusOr<model::Model> ReadModelFile(const std::string& path,
                                           const ReadOptions& options = {});

// The same for the bytes of a file. `file` is only used in messages.
absl::StatusOr<model::Model> ReadModel(absl::string_view bytes, const std::string& file = "model",
                                       const ReadOptions& options = {});

// The texts of `query_file`, without the lines that hold only comments, and then of `queries`.
absl::StatusOr<std::vector<text::Source>> ReadQueries(const ReadOptions& options);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_READER_H_
