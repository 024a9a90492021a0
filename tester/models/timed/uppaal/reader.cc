#include "tester/models/timed/uppaal/reader.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/builtins.h"
#include "tester/models/timed/uppaal/compilation.h"
#include "tester/models/timed/uppaal/document.h"
#include "tester/models/timed/uppaal/limits.h"
#include "tester/models/timed/uppaal/queries.h"
#include "tester/models/timed/uppaal/system.h"
#include "tester/models/timed/uppaal/tokens.h"
#include "vclock/base/status_macros.h"

namespace lockstep::uppaal {

namespace {

absl::Status CheckSize(absl::string_view bytes, const std::string& file) {
  if (std::ssize(bytes) <= kMaxFileBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(file, ": too large: more than ", kMaxFileBytes >> 20, " MiB"));
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const auto unreadable = [&] {
    return absl::NotFoundError(absl::StrCat(path, ": cannot be read: ", std::strerror(errno)));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) return unreadable();
  std::string bytes;
  std::string block(1 << 16, '\0');
  while (std::feof(file.get()) == 0) {
    bytes.append(block, 0, std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return unreadable();
    RETURN_IF_ERROR(CheckSize(bytes, path));
  }
  return bytes;
}

absl::Status AddQueries(const syntax::Document& document, const ReadOptions& options,
                        const Scope& scope) {
  Diagnostics& diagnostics = scope.compilation().diagnostics;
  std::vector<Place> queries;
  if (options.file_queries) queries = document.queries;
  if (!options.query_file.empty()) {
    ASSIGN_OR_RETURN(const std::string bytes, ReadFile(options.query_file));
    const Place file = AddDecodedSource(options.query_file, bytes, diagnostics);
    RETURN_IF_ERROR(diagnostics.status());
    std::ranges::copy(SplitQueries(file, diagnostics), std::back_inserter(queries));
  }
  for (const std::string& query : options.queries) {
    queries.push_back(diagnostics.AddSource({"query", 0, query}));
  }
  for (const Place query : queries) AddQuery(query, options.old_precedence, scope);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<model::Source>> ReadQueryFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  model::Model unused;
  Diagnostics diagnostics(unused);
  const Place file = AddDecodedSource(path, bytes, diagnostics);
  RETURN_IF_ERROR(diagnostics.status());
  std::vector<model::Source> queries;
  for (const Place line : SplitQueries(file, diagnostics)) {
    const bool is_empty = Tokens(diagnostics, line).AtEnd();
    if (!diagnostics.TakeStatus().ok() || !is_empty) queries.push_back(diagnostics.SourceOf(line));
  }
  return queries;
}

absl::StatusOr<model::Model> ReadModelFile(const std::string& path, const ReadOptions& options) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return ReadModel(bytes, path, options);
}

absl::StatusOr<model::Model> ReadModel(absl::string_view bytes, const std::string& file,
                                       const ReadOptions& options) {
  RETURN_IF_ERROR(CheckSize(bytes, file));
  model::Model model = {.file = file};
  Diagnostics diagnostics(model);
  const syntax::Document document = ParseDocument(AddDecodedSource(file, bytes, diagnostics),
                                                  options.old_precedence, diagnostics);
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
