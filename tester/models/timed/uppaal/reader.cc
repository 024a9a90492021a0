#include "tester/models/timed/uppaal/reader.h"

#include <utility>

#include "tester/models/timed/uppaal/parser.h"
#include "tester/models/timed/uppaal/passes.h"
#include "tester/text/encoding.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"

namespace lockstep::uppaal {
namespace {

absl::Status AddQueries(const syntax::Document& document, const ReadOptions& options,
                        const Scope& scope) {
  if (options.file_queries) {
    for (const Place query : document.queries) AddQuery(query, options.old_precedence, scope);
  }
  ASSIGN_OR_RETURN(const std::vector<text::Source> queries, ReadQueries(options));
  for (const text::Source& query : queries) {
    AddQuery(scope.compilation().diagnostics.AddSource(query), options.old_precedence, scope);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<text::Source>> ReadQueries(const ReadOptions& options) {
  std::vector<text::Source> queries;
  if (const std::string& path = options.query_file; !path.empty()) {
    ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(path, kMaxFileBytes));
    ASSIGN_OR_RETURN(const std::string text, text::ToUtf8(bytes, path, text::StrayBytes::kKeep));
    queries = SplitQueries(text, path);
  }
  for (const std::string& query : options.queries) queries.push_back({"query", 0, query});
  return queries;
}

absl::StatusOr<model::Model> ReadModelFile(const std::string& path, const ReadOptions& options) {
  ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(path, kMaxFileBytes));
  return ReadModel(bytes, path, options);
}

absl::StatusOr<model::Model> ReadModel(absl::string_view bytes, const std::string& file,
                                       const ReadOptions& options) {
  RETURN_IF_ERROR(vclock::CheckFileSize(bytes, file, kMaxFileBytes));
  ASSIGN_OR_RETURN(std::string text, text::ToUtf8(bytes, file, text::StrayBytes::kKeep));
  model::Model model = {.file = file};
  Diagnostics diagnostics(model);
  const Place start = diagnostics.AddSource({file, 1, std::move(text)});
  const syntax::Document document = ParseDocument(start, options.old_precedence, diagnostics);
  RETURN_IF_ERROR(diagnostics.status());
  model.system_text = document.system_text;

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
