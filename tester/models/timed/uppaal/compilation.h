// What all the stages of compiling one model share: the builder of the model, and the types and
// scopes of names that the language adds to it.
#ifndef TESTER_MODELS_TIMED_UPPAAL_COMPILATION_H_
#define TESTER_MODELS_TIMED_UPPAAL_COMPILATION_H_

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "tester/models/timed/model/builder.h"
#include "tester/models/timed/uppaal/diagnostics.h"
#include "tester/models/timed/uppaal/syntax.h"
#include "tester/models/timed/uppaal/types.h"

namespace lockstep::uppaal {

using model::Term;

inline constexpr int32_t kNoLocal = INT32_MAX;

// A type-checked expression.
struct Value {
  const Type* type = nullptr;
  const Term* term = nullptr;
  Place place;

  // Whether `term` is the address (or number) of an object, as it always is for an array, a struct,
  // a clock or a channel.
  bool is_object = false;
  bool writable = false;

  // A kClockSum is `plus` - `minus` + `term`, where either clock may be null.
  const Term* plus = nullptr;
  const Term* minus = nullptr;

  int32_t local = kNoLocal;  // For a name that is bound at run time, its cell.
};

struct Callable {
  struct Parameter {
    const Type* type = nullptr;
    bool is_reference = false;
  };

  const Type* result = nullptr;
  std::vector<Parameter> parameters;
  model::Function function;  // Its body is null while it is being compiled.
};

using Symbol = std::variant<Value, const Type*, const Callable*>;

class Compilation;

class Scope {
 public:
  explicit Scope(Compilation& compilation, const Scope* outer = nullptr)
      : compilation_(&compilation), outer_(outer) {}

  // A scope inside this one, which must outlive it.
  Scope Inner() const { return Scope(*compilation_, this); }

  Compilation& compilation() const { return *compilation_; }

  void Define(const syntax::Name& name, Symbol symbol);
  const Symbol* Find(absl::string_view name) const;
  const Symbol* FindOwn(absl::string_view name) const;
  std::vector<std::string> Names() const;
  std::vector<std::string> OwnNames() const { return KeysOf(symbols_); }

 private:
  Compilation* compilation_;
  const Scope* outer_;
  absl::node_hash_map<std::string, Symbol> symbols_;
};

class Compilation final : public model::Builder {
 public:
  // Where the expression at hand stands, which decides what it may say about clocks.
  enum class Use : uint8_t { kPlain, kGuard, kInvariant, kQuery };

  Compilation(model::Model& model, Diagnostics& diagnostics)
      : Builder(model), diagnostics(diagnostics) {}

  bool ok() const override { return diagnostics.ok(); }

  // Both report an error, and return something harmless to go on with.
  Value Error(Place place, const auto&... parts) {
    diagnostics.Error(place, parts...);
    return Constant(0, place);
  }
  Value Unsupported(Place place, absl::string_view feature) {
    diagnostics.Unsupported(place, feature);
    return Constant(0, place);
  }

  const Type* AddType(Type type) { return &types_.emplace_back(std::move(type)); }
  const Type* Basic(Type::Kind kind) const {
    return &*std::ranges::find(types_, kind, &Type::kind);
  }
  Value Number(const Term* term, Place place, Type::Kind kind = Type::Kind::kInt) {
    return {.type = Basic(kind), .term = term, .place = place};
  }
  Value Truth(const Term* term, Place place) { return Number(term, place, Type::Kind::kBool); }
  Value Ignored(const Term* term, Place place) { return Number(term, place, Type::Kind::kIgnored); }
  Value Constant(int32_t value, Place place) { return Number(terms.Constant(value), place); }

  // Adds local cells for an object, and returns it.
  Value AddLocalObject(const Type& type, const syntax::Name& name, bool is_const = false);

  Diagnostics& diagnostics;
  std::deque<Callable> callables;
  Use use = Use::kPlain;

  // The first cell of any run-time name used since this was reset. Only an expression that uses no
  // such name from outside itself can be a constant.
  int32_t first_local_used = kNoLocal;

  // For queries.
  std::deque<Scope> process_scopes;
  absl::flat_hash_map<std::string, int> process_numbers;
  int unrolling = 0;  // How many quantifiers are being written out.

 private:
  void ReportInvalid(Place place, absl::string_view message) override {
    diagnostics.Error(place, message);
  }
  void ReportUnsupported(Place place, absl::string_view feature) override {
    diagnostics.Unsupported(place, feature);
  }

  // The basic ones come first.
  std::deque<Type> types_ = {
      {.kind = Type::Kind::kInt},
      {.kind = Type::Kind::kBool, .noun = "a bool", .range = {0, 1}, .bounded = true},
      {.kind = Type::Kind::kClock, .noun = "a clock", .storage = Type::Storage::kClocks},
      {.kind = Type::Kind::kChannel, .noun = "a channel", .storage = Type::Storage::kChannels},
      {.kind = Type::Kind::kIgnored, .noun = "a double, string or hybrid clock", .size = 0},
      {.kind = Type::Kind::kVoid, .noun = "no value", .size = 0},
      {.kind = Type::Kind::kClockSum, .noun = "an expression with clocks"}};
};

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_COMPILATION_H_
