#include "tester/uppaal/reader.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tester/uppaal/builtins.h"
#include "tester/uppaal/compilation.h"
#include "tester/uppaal/document.h"
#include "tester/uppaal/limits.h"
#include "tester/uppaal/queries.h"
#include "tester/uppaal/system.h"

namespace lockstep::uppaal {

absl::StatusOr<model::Model> ReadModelFile(const std::string& path, const ReadOptions& options) {
  const auto unreadable = [&] {
    return absl::NotFoundError(
        absl::StrCat(path, ": cannot read the model: ", std::strerror(errno)));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) return unreadable();
  std::string bytes;
  std::string block(1 << 16, '\0');
  while (std::ssize(bytes) <= kMaxFileBytes && std::feof(file.get()) == 0) {
    bytes.append(block, 0, std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return unreadable();
  }
  return ReadModel(bytes, path, options);
}

absl::StatusOr<model::Model> ReadModel(absl::string_view bytes, const std::string& file,
                                       const ReadOptions& options) {
  if (std::ssize(bytes) > kMaxFileBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat(file, ": too large: a model may have at most ", kMaxFileBytes >> 20, " MiB"));
  }
  model::Model model = {.file = file};
  Diagnostics diagnostics(model);
  const syntax::Document document = ParseDocument(bytes, options.old_precedence, diagnostics);
  if (!diagnostics.ok()) return diagnostics.status();

  Compilation work(model, diagnostics);
  const Scope builtins = BuiltinScope(work);
  Scope globals = builtins.Inner();
  Scope system = globals.Inner();
  CompileSystem(document, globals, system);
  if (!diagnostics.ok()) return diagnostics.status();

  if (options.file_queries) {
    for (const Place query : document.queries) AddQuery(query, options.old_precedence, system);
  }
  for (const std::string& query : options.queries) {
    AddQuery(diagnostics.AddSource({"query", 0, query}), options.old_precedence, system);
  }
  return model;
}

}  // namespace lockstep::uppaal
