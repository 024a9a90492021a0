#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

using Kind = Type::Kind;
using SyntaxKind = syntax::Type::Kind;

const Type* Bounded(Compilation& work, int64_t lower, int64_t upper, Place place) {
  if (lower > upper) {
    return work.Error(place, absl::StrCat("the range [", lower, ",", upper, "] is empty")).type;
  }
  return work.AddType(
      {.range = {static_cast<int32_t>(lower), static_cast<int32_t>(upper)}, .bounded = true});
}

const Type* FindType(const std::string& name, const Scope& scope) {
  const Symbol* symbol = scope.Find(name);
  const auto* type = std::get_if<const Type*>(symbol);
  return type == nullptr ? nullptr : *type;
}

const Type* NamedType(const syntax::Name& name, const Scope& scope) {
  if (const Type* type = FindType(name.text, scope)) return type;
  std::vector<std::string> candidates = scope.Names();
  std::erase_if(candidates, [&](const std::string& other) { return !FindType(other, scope); });
  candidates.insert(candidates.end(), {"int", "bool", "clock", "chan", "void", "const"});
  return scope.compilation()
      .Error(name.place,
             absl::StrCat("unknown type '", name.text, "'", Suggestion(name.text, candidates)))
      .type;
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
      work.diagnostics.Unsupported(place, "a struct that mixes integers, clocks and channels");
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
  switch (type.kind) {
    case SyntaxKind::kInt: {
      if (type.bounds.empty()) return work.Basic(Kind::kInt);
      const int32_t lower = BindConstant(type.bounds[0], scope);
      return Bounded(work, lower, BindConstant(type.bounds[1], scope), type.name.place);
    }
    case SyntaxKind::kScalar:
      return Bounded(work, 0, int64_t{BindConstant(type.bounds[0], scope)} - 1, type.name.place);
    case SyntaxKind::kBool:
      return work.Basic(Kind::kBool);
    case SyntaxKind::kClock:
      return work.Basic(Kind::kClock);
    case SyntaxKind::kChannel:
      return work.Basic(Kind::kChannel);
    case SyntaxKind::kVoid:
      return work.Basic(Kind::kVoid);
    case SyntaxKind::kStruct:
      return StructType(type, scope);
    case SyntaxKind::kNamed:
      return NamedType(type.name, scope);
    default:
      return work.Basic(Kind::kIgnored);
  }
}

// The kind of an array of channels is that of its elements.
const Type* WithChannelKind(Compilation& work, const Type& base, const syntax::Type& written) {
  if (base.kind != Kind::kChannel && base.kind != Kind::kArray) {
    return work.Error(written.name.place, "only a channel can be urgent or broadcast").type;
  }
  work.Spend(50, written.name.place);
  Type type = base;
  if (base.kind == Kind::kArray) {
    type.element = WithChannelKind(work, *base.element, written);
  } else {
    type.urgent |= written.urgent;
    type.broadcast |= written.broadcast;
  }
  return work.ok() ? work.AddType(std::move(type)) : &base;
}

// Likewise for clocks. Nothing of a hybrid one is kept.
const Type* AsHybrid(Compilation& work, const Type& base, Place place) {
  if (base.kind == Kind::kClock || base.kind == Kind::kIgnored) return work.Basic(Kind::kIgnored);
  if (base.kind != Kind::kArray) return work.Error(place, "only a clock can be hybrid").type;
  work.Spend(50, place);
  Type type = base;
  type.element = AsHybrid(work, *base.element, place);
  type.storage = type.element->storage;
  type.size = 0;
  return work.ok() ? work.AddType(std::move(type)) : &base;
}

const Type* QualifiedType(const syntax::Type& written, const Scope& scope) {
  Compilation& work = scope.compilation();
  const Type* base = BaseType(written, scope);
  if (written.urgent || written.broadcast) base = WithChannelKind(work, *base, written);
  if (written.hybrid) base = AsHybrid(work, *base, written.name.place);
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
  if (size < 1)
    work.Error(dimension.place, absl::StrCat("an array cannot have ", size, " elements"));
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

const Type* BindRangeType(const syntax::Type& type, const Scope& scope) {
  return RequireRange(scope.compilation(), BindType(type, {}, scope), type.name.place);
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
