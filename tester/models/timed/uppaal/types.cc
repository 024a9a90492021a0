#include "tester/models/timed/uppaal/types.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lockstep::uppaal {

bool SameShape(const Type& a, const Type& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.leaves != b.leaves) return false;
  if (a.kind == Type::Kind::kArray) return SameShape(*a.element, *b.element);
  return std::ranges::equal(a.fields, b.fields, [](const Type::Field& x, const Type::Field& y) {
    return x.name == y.name && SameShape(*x.type, *y.type);
  });
}

bool HasConstPart(const Type& type) {
  const auto in_field = [](const Type::Field& field) { return HasConstPart(*field.type); };
  return type.is_const || (type.element != nullptr && HasConstPart(*type.element)) ||
         std::ranges::any_of(type.fields, in_field);
}

std::string Describe(const Type& type) {
  if (type.kind == Type::Kind::kArray) {
    return absl::StrCat("an array of ", type.range.size(), " (each ", Describe(*type.element), ")");
  }
  if (type.kind != Type::Kind::kStruct) return type.noun;
  return absl::StrCat("a struct that starts with '", type.fields[0].name, "'");
}

void ForEachCell(const Type& type, const std::string& name,
                 absl::FunctionRef<void(const Type&, const std::string&)> visit) {
  if (type.size == 0) return;
  if (type.kind == Type::Kind::kArray) {
    for (int64_t i = type.range.lower; i <= type.range.upper; ++i) {
      ForEachCell(*type.element, absl::StrCat(name, "[", i, "]"), visit);
    }
  } else if (type.kind == Type::Kind::kStruct) {
    for (const Type::Field& field : type.fields) {
      ForEachCell(*field.type, absl::StrCat(name, ".", field.name), visit);
    }
  } else {
    visit(type, name);
  }
}

}  // namespace lockstep::uppaal
