#include "tester/models/timed/search/store.h"

#include <bit>
#include <utility>

namespace lockstep::search {

auto DiscreteTable::Layout(const model::Model& model) -> std::vector<Field> {
  std::vector<Field> fields;
  uint32_t word = 0;
  uint32_t used = 0;
  const auto add = [&](int32_t lower, uint64_t values) {
    const auto bits = static_cast<uint32_t>(std::bit_width(values - 1));
    if (used + bits > 64) {
      ++word;
      used = 0;
    }
    fields.push_back({lower, word, used % 64, (uint64_t{1} << bits) - 1});
    used += bits;
  };
  for (const model::Variable& variable : model.variables) {
    add(variable.range.lower, variable.range.size());
  }
  for (const model::Process& process : model.processes) add(0, process.locations.size());
  return fields;
}

DiscreteTable::DiscreteTable(const model::Model& model)
    : fields_(Layout(model)),
      records_(fields_.back().word + 1),
      packed_(records_.length()),
      index_(0, ByContent{&records_}, ByContent{&records_}) {}

Id DiscreteTable::Intern(const semantics::Discrete& discrete) {
  uint64_t bits = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    if (i > 0 && field.word != fields_[i - 1].word) bits = 0;
    bits |= static_cast<uint64_t>(int64_t{discrete[i]} - field.lower) << field.shift;
    packed_[field.word] = bits;
  }
  return *index_.lazy_emplace(std::as_const(packed_).data(), [&](const auto& construct) {
    const Id id = records_.Add();
    std::ranges::copy(packed_, records_[id]);
    construct(id);
  });
}

void DiscreteTable::Load(Id id, semantics::Discrete& discrete) const {
  const uint64_t* words = records_[id];
  discrete.resize(fields_.size());
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    discrete[i] =
        static_cast<int32_t>(((words[field.word] >> field.shift) & field.mask) + field.lower);
  }
}

}  // namespace lockstep::search
