#include <algorithm>

#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

std::vector<int32_t> InitialCells(Compilation& work, const Type& type,
                                  const std::vector<InitialPart>& parts) {
  std::vector<int32_t> cells(type.size);
  for (const InitialPart& part : parts) {
    const Place place = part.value.place;
    const Term* term = Converted(work, part.value, *part.type);
    for (int32_t i = 0; i < part.type->size && work.ok(); ++i) {
      const Term* cell = part.type->is_aggregate()
                             ? work.terms.Make(Term::Kind::kLoad, place, {Offset(work, term, i)})
                             : term;
      cells[part.offset + i] = work.Evaluate(cell, place, !type.is_const);
    }
  }
  return cells;
}

// Returns the object's address, or the value of a constant number.
const Term* AddCells(Compilation& work, const Type& type, const syntax::Name& name, int process,
                     const std::vector<InitialPart>& parts) {
  const auto first = static_cast<int32_t>(work.model.variables.size());
  std::vector<int32_t> cells = InitialCells(work, type, parts);
  auto value = cells.begin();
  ForEachCell(type, name.text, [&](const Type& cell, const std::string& cell_name) {
    const model::Range range = CellRange(cell, type.is_const);
    if (parts.empty() && !range.Contains(0)) {  // Published models do this.
      *value = std::clamp(0, range.lower, range.upper);
      work.diagnostics.Warn(name.place, "0 is out of range for ", cell_name,
                            ", which has no initial value; it starts at ", *value);
    } else if (!range.Contains(*value)) {
      work.Error(name.place, "the initial value ", *value, " is out of range [", range.lower, ",",
                 range.upper, "] for ", cell_name);
    }
    if (!type.is_const) {
      work.AddVariable({cell_name, range, *value, process, cell.kind == Type::Kind::kBool},
                       name.place);
    }
    ++value;
  });
  if (!type.is_const) return work.terms.Constant(first);
  return work.terms.Constant(type.is_number() ? cells[0] : work.AddConstants(cells, name.place));
}

const Term* AddClocksOrChannels(Compilation& work, const Type& type, const syntax::Name& name,
                                int process) {
  const model::Model& model = work.model;
  const bool clocks = type.storage == Type::Storage::kClocks;
  const auto first = static_cast<int32_t>(clocks ? model.clocks.size() : model.channels.size());
  ForEachCell(type, name.text, [&](const Type& cell, const std::string& cell_name) {
    if (clocks) {
      work.AddClock({cell_name, process}, name.place);
    } else {
      work.AddChannel({cell_name, cell.broadcast, cell.urgent}, name.place);
    }
  });
  return work.terms.Constant(first);
}

}  // namespace

std::vector<InitialPart> BindInitializer(const syntax::Expression& initializer, const Type& type,
                                         const Scope& scope, int32_t offset) {
  if (initializer.kind != syntax::Expression::Kind::kList || !type.is_aggregate()) {
    return {{offset, &type, Bind(initializer, scope)}};
  }
  const std::vector<syntax::Expression>& items = initializer.operands;
  const bool is_array = type.kind == Type::Kind::kArray;
  const int64_t count = is_array ? type.range.size() : std::ssize(type.fields);
  if (std::ssize(items) != count) {
    scope.compilation().Error(initializer.place, "expected ", count, " values, but there are ",
                              items.size());
    return {};
  }
  std::vector<InitialPart> parts;
  for (int32_t i = 0; i < count; ++i) {
    const Type& part = is_array ? *type.element : *type.fields[i].type;
    Extend(parts, BindInitializer(items[i], part, scope, offset));
    offset += part.size;
  }
  return parts;
}

Value AddObject(Compilation& work, const Type& type, const syntax::Name& name, int process,
                const std::vector<InitialPart>& parts) {
  if (type.kind == Type::Kind::kVoid) work.Error(name.place, "a variable cannot be void");
  if (!work.Spend(int64_t{type.leaves} * (20 + type.depth), name.place)) {
    return work.Error(name.place, "");
  }
  if (type.size != type.leaves) {
    work.diagnostics.Warn(name.place,
                          "doubles, strings and hybrid clocks are for simulation; "
                          "this one's value is ignored");
  }
  syntax::Name full = name;
  if (process != model::kGlobal) full.text = work.model.processes[process].name + "." + name.text;
  Value object = {
      .type = &type, .place = name.place, .is_object = true, .writable = !type.is_const};
  if (type.storage == Type::Storage::kVariables) {
    object.term = AddCells(work, type, full, process, parts);
    object.is_object = !type.is_const || !type.is_number();
    return object;
  }
  for (const InitialPart& part : parts) {
    const Term* start = AsNumber(work, part.value);
    if (part.type->kind != Type::Kind::kClock || work.Evaluate(start, part.value.place) != 0) {
      work.Error(part.value.place, "clocks start at 0, and channels have no value");
    }
  }
  object.term = AddClocksOrChannels(work, type, full, process);
  return object;
}

void DeclareVariable(const syntax::Variable& variable, int process, Scope& scope) {
  Compilation& work = scope.compilation();
  const Type* type = BindType(*variable.type, variable.dimensions, scope);
  if (variable.is_typedef) return scope.Define(variable.name, type);
  std::vector<InitialPart> parts;
  if (variable.initializer) {
    parts = BindInitializer(*variable.initializer, *type, scope);
  } else if (type->is_const) {
    work.Error(variable.name.place, "a constant needs a value");
  }
  scope.Define(variable.name, AddObject(work, *type, variable.name, process, parts));
}

}  // namespace lockstep::uppaal
