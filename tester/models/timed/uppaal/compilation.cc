#include "tester/models/timed/uppaal/compilation.h"

namespace lockstep::uppaal {

void Scope::Define(const syntax::Name& name, Symbol symbol) {
  compilation_->Spend(model::kAllocationWork, name.place);
  if (!symbols_.emplace(name.text, symbol).second) {
    compilation_->Error(name.place, "'", name.text, "' is already declared");
  }
}

const Symbol* Scope::FindOwn(absl::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : &found->second;
}

const Symbol* Scope::Find(absl::string_view name) const {
  const Symbol* own = FindOwn(name);
  return own != nullptr || outer_ == nullptr ? own : outer_->Find(name);
}

std::vector<std::string> Scope::Names() const {
  std::vector<std::string> names = OwnNames();
  if (outer_ != nullptr) Extend(names, outer_->Names());
  return names;
}

Value Compilation::AddLocalObject(const Type& type, const syntax::Name& name, bool is_const) {
  const auto first = static_cast<int32_t>(model.program.locals.size());
  is_const |= type.is_const;
  if (!Spend(type.leaves * model::kAllocationWork, name.place)) return Error(name.place, "");
  ForEachCell(type, name.text, [&](const Type& cell, const std::string& cell_name) {
    AddLocal({cell_name, CellRange(cell, is_const)}, name.place);
  });
  if (!ok()) return Error(name.place, "");
  return {.type = &type,
          .term = terms.Constant(model::AddressOf(model::Segment::kLocal, first)),
          .place = name.place,
          .is_object = true,
          .writable = !is_const,
          .local = first};
}

}  // namespace lockstep::uppaal
