#include "tester/online/action.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lockstep::online {

bool ActionDeclaration::IsIndex(size_t value) const {
  return std::ranges::any_of(indices, [value](const ChannelIndex& index) {
    return index.kind == ChannelIndex::Kind::kValue && static_cast<size_t>(index.number) == value;
  });
}

std::string Label(const std::vector<ActionDeclaration>& declarations, const Action& action) {
  const ActionDeclaration& declared = declarations[action.declaration];
  std::string label = declared.channel;
  for (const ChannelIndex& index : declared.indices) {
    const bool fixed = index.kind == ChannelIndex::Kind::kFixed;
    absl::StrAppend(&label, "[", fixed ? index.number : action.values[index.number], "]");
  }
  std::vector<int64_t> variables;
  for (size_t i = 0; i < action.values.size(); ++i) {
    if (!declared.IsIndex(i)) variables.push_back(action.values[i]);
  }
  if (!variables.empty()) absl::StrAppend(&label, "(", absl::StrJoin(variables, ","), ")");
  return label;
}

}  // namespace lockstep::online
