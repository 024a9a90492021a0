#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

using Kind = Type::Kind;

constexpr std::pair<absl::string_view, Kind> kBasicTypes[] = {
    {"int", Kind::kInt},       {"bool", Kind::kBool}, {"clock", Kind::kClock},
    {"chan", Kind::kChannel},  {"void", Kind::kVoid}, {"double", Kind::kIgnored},
    {"string", Kind::kIgnored}};

const Type* Bounded(Compilation& work, int64_t lower, int64_t upper, Place place) {
  if (lower > upper) {
    return work.Error(place, "the range [", lower, ",", upper, "] is empty").type;
  }
  return work.AddType(
      {.range = {static_cast<int32_t>(lower), static_cast<int32_t>(upper)}, .bounded = true});
}

const Type* FindType(const std::string& name, const Scope& scope) {
  const auto* type = std::get_if<const Type*>(scope.Find(name));
  return type == nullptr ? nullptr : *type;
}

const Type* NamedType(const syntax::Name& name, const Scope& scope) {
  if (const Type* type = FindType(name.text, scope)) return type;
  std::vector<std::string> candidates = scope.Names();
  std::erase_if(candidates, [&](const std::string& other) { return !FindType(other, scope); });
  candidates.insert(candidates.end(), {"int", "bool", "clock", "chan", "void", "const"});
  const std::string hint = Suggestion(name.text, candidates);
  return scope.compilation().Error(name.place, "unknown type '", name.text, "'", hint).type;
}

// `leaves` is the true count, which may not have fitted in the type.
const Type* Aggregate(Compilation& work, Type type, int64_t leaves, Place place) {
  if (!work.Within(leaves, model::kMaxVariables, "elements in one array or struct", place) ||
      !work.Within(type.depth, kMaxNesting, "levels in one type", place)) {
    return work.Basic(Kind::kInt);
  }
  return work.AddType(std::move(type));
}

const Type* StructType(const syntax::Type& written, const Scope& scope) {
  Compilation& work = scope.compilation();
  Type type = {.kind = Kind::kStruct, .size = 0, .leaves = 0};
  absl::flat_hash_set<std::string> names;
  for (const syntax::Variable& field : written.fields) {
    const Type* part = BindType(*field.type, field.dimensions, scope);
    const Place place = field.name.place;
    if (!names.insert(field.name.text).second) work.Error(place, "a second field of this name");
    if (field.initializer) work.Error(place, "a field cannot have an initial value of its own");
    if (part->kind == Kind::kVoid) work.Error(place, "a field cannot be void");
    if (type.size > 0 && part->size > 0 && part->storage != type.storage) {
      work.Unsupported(place, "a struct that mixes integers, clocks and channels");
    }
    if (part->size > 0) type.storage = part->storage;
    type.fields.push_back({field.name.text, part, type.size});
    type.size += part->size;
    type.leaves += part->leaves;
    type.depth = std::max(type.depth, part->depth + 1);
    if (type.leaves > model::kMaxVariables) break;
  }
  const int32_t leaves = type.leaves;
  return Aggregate(work, std::move(type), leaves, written.name.place);
}

const Type* BaseType(const syntax::Type& type, const Scope& scope) {
  Compilation& work = scope.compilation();
  if (!type.bounds.empty()) {  // "int[a,b]" or "scalar[n]".
    const int64_t first = BindConstant(type.bounds[0], scope);
    if (type.bounds.size() == 1) return Bounded(work, 0, first - 1, type.name.place);
    return Bounded(work, first, BindConstant(type.bounds[1], scope), type.name.place);
  }
  for (const auto& [word, kind] : kBasicTypes) {
    if (type.name.text == word) return work.Basic(kind);
  }
  return type.name.text == "struct" ? StructType(type, scope) : NamedType(type.name, scope);
}

// "urgent", "broadcast" and "hybrid" go to an array's elements. Nothing of a hybrid clock is kept.
const Type* WithKind(Compilation& work, const Type& base, const syntax::Type& written) {
  const Place place = written.name.place;
  Type type = base;
  if (base.kind == Kind::kArray) {
    type.element = WithKind(work, *base.element, written);
    type.storage = type.element->storage;
    if (written.hybrid) type.size = 0;
  } else if ((written.urgent || written.broadcast) && base.kind != Kind::kChannel) {
    work.Error(place, "only a channel can be urgent or broadcast");
  } else if (!written.hybrid) {
    type.urgent |= written.urgent;
    type.broadcast |= written.broadcast;
  } else if (base.kind == Kind::kClock || base.kind == Kind::kIgnored) {
    return work.Basic(Kind::kIgnored);
  } else {
    work.Error(place, "only a clock can be hybrid");
  }
  return work.Spend(50, place) ? work.AddType(std::move(type)) : &base;
}

const Type* QualifiedType(const syntax::Type& written, const Scope& scope) {
  Compilation& work = scope.compilation();
  const Type* base = BaseType(written, scope);
  if (written.urgent || written.broadcast || written.hybrid) base = WithKind(work, *base, written);
  if (!written.is_const) return base;
  work.Spend(20 * std::ssize(base->fields), written.name.place);
  Type type = *base;
  type.is_const = true;
  return work.AddType(std::move(type));
}

const Type* RequireRange(Compilation& work, const Type* type, Place place) {
  if (type->is_number()) return type;
  return work.Error(place, "expected a range of integers, but this is " + Describe(*type)).type;
}

// A type whose values can be run through: a bounded integer, a scalar set or bool.
const Type* BindRangeType(const syntax::Type& type, const Scope& scope) {
  return RequireRange(scope.compilation(), BindType(type, {}, scope), type.name.place);
}

model::Range Indices(const syntax::Expression& dimension, const Scope& scope) {
  Compilation& work = scope.compilation();
  if (dimension.kind == syntax::Expression::Kind::kType) {
    return BindRangeType(*dimension.type, scope)->range;
  }
  if (dimension.kind == syntax::Expression::Kind::kName) {
    if (const Type* type = FindType(dimension.text, scope)) {
      return RequireRange(work, type, dimension.place)->range;
    }
  }
  const int32_t size = BindConstant(dimension, scope);
  if (size < 1) work.Error(dimension.place, "an array cannot have ", size, " elements");
  return {0, std::max(size, 1) - 1};
}

}  // namespace

const Type* BindType(const syntax::Type& type, const std::vector<syntax::Expression>& dimensions,
                     const Scope& scope) {
  Compilation& work = scope.compilation();
  if (!work.Spend(50, type.name.place)) return work.Basic(Kind::kInt);
  const Type* element = QualifiedType(type, scope);
  for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
    if (element->kind == Kind::kVoid) work.Error(type.name.place, "an array cannot hold void");
    const model::Range indices = Indices(*dimension, scope);
    element = Aggregate(work,
                        {.kind = Kind::kArray,
                         .range = indices,
                         .element = element,
                         .storage = element->storage,
                         .size = static_cast<int32_t>(indices.size() * element->size),
                         .leaves = static_cast<int32_t>(indices.size() * element->leaves),
                         .depth = element->depth + 1,
                         .is_const = element->is_const},
                        indices.size() * element->leaves, dimension->place);
  }
  return element;
}

Value BindRunningName(const syntax::Name& name, const syntax::Type& type, Scope& scope) {
  Compilation& work = scope.compilation();
  Type values = *BindRangeType(type, scope);
  values.bounded = true;
  const Value local = work.AddLocalObject(*work.AddType(values), name, true);
  scope.Define(name, local);
  return local;
}

}  // namespace lockstep::uppaal
