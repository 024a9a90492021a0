#include "tester/models/timed/uppaal/reader.h"

#include <algorithm>

#include "tester/models/timed/uppaal/builtins.h"
#include "tester/models/timed/uppaal/compilation.h"
#include "tester/models/timed/uppaal/document.h"
#include "tester/models/timed/uppaal/limits.h"
#include "tester/models/timed/uppaal/queries.h"
#include "tester/models/timed/uppaal/system.h"
#include "tester/models/timed/uppaal/tokens.h"
#include "vclock/base/files.h"
#include "vclock/base/status_macros.h"

namespace lockstep::uppaal {

namespace {

absl::Status AddQueries(const syntax::Document& document, const ReadOptions& options,
                        const Scope& scope) {
  Diagnostics& diagnostics = scope.compilation().diagnostics;
  std::vector<Place> queries;
  if (options.file_queries) queries = document.queries;
  if (!options.query_file.empty()) {
    ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(options.query_file, kMaxFileBytes));
    ASSIGN_OR_RETURN(const Place file, AddDecodedSource(options.query_file, bytes, diagnostics));
    std::ranges::copy(SplitQueries(file, diagnostics), std::back_inserter(queries));
  }
  for (const std::string& query : options.queries) {
    queries.push_back(diagnostics.AddSource({"query", 0, query}));
  }
  for (const Place query : queries) AddQuery(query, options.old_precedence, scope);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<text::Source>> ReadQueryFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(path, kMaxFileBytes));
  model::Model unused;
  Diagnostics diagnostics(unused);
  ASSIGN_OR_RETURN(const Place file, AddDecodedSource(path, bytes, diagnostics));
  std::vector<text::Source> queries;
  for (const Place line : SplitQueries(file, diagnostics)) {
    if (!Tokens(diagnostics, line).AtEnd()) queries.push_back(diagnostics.SourceOf(line));
  }
  return queries;
}

absl::StatusOr<model::Model> ReadModelFile(const std::string& path, const ReadOptions& options) {
  ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(path, kMaxFileBytes));
  return ReadModel(bytes, path, options);
}

absl::StatusOr<model::Model> ReadModel(absl::string_view bytes, const std::string& file,
                                       const ReadOptions& options) {
  RETURN_IF_ERROR(vclock::CheckFileSize(bytes, file, kMaxFileBytes));
  model::Model model = {.file = file};
  Diagnostics diagnostics(model);
  ASSIGN_OR_RETURN(const Place start, AddDecodedSource(file, bytes, diagnostics));
  const syntax::Document document = ParseDocument(start, options.old_precedence, diagnostics);
  RETURN_IF_ERROR(diagnostics.status());

  Compilation work(model, diagnostics);
  const Scope builtins = BuiltinScope(work);
  Scope globals = builtins.Inner();
  Scope system = globals.Inner();
  CompileSystem(document, globals, system);
  RETURN_IF_ERROR(diagnostics.status());
  RETURN_IF_ERROR(AddQueries(document, options, system));
  return model;
}

}  // namespace lockstep::uppaal
