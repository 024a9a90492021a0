#include "vclock/world/inspect/frame_table.h"

#include <algorithm>
#include <map>

namespace lockstep::vclock {
namespace {

// DWARF's numbers for the registers.
constexpr uint64_t kRbp = 6;
constexpr uint64_t kRsp = 7;
constexpr uint64_t kRip = 16;

constexpr uint8_t kRelativeToItself = 0x10;

// Gives zeros past its end.
struct Reader {
  std::string_view Take(size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }

  template <typename Number>
  Number Fixed() {
    Number number = 0;
    Take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }

  // LEB128.
  uint64_t Unsigned(bool extends_sign = false) {
    uint64_t number = 0;
    for (int shift = 0; shift < 57; shift += 7) {
      const auto byte = Fixed<uint8_t>();
      number |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return extends_sign && byte >= 0x40 ? number | ~0ULL << (shift + 7) : number;
    }
    return number;
  }
  int64_t Signed() { return static_cast<int64_t>(Unsigned(true)); }

  uint64_t InForm(uint8_t form) {
    if ((form & 15) == 3) return Fixed<uint32_t>();
    return (form & 15) == 11 ? Fixed<int32_t>() : Fixed<uint64_t>();
  }

  std::string_view rest;
};

// Runs the instructions that build the rule for one address.
class RuleMachine {
 public:
  RuleMachine(uint64_t code_unit, int64_t data_unit, uint64_t distance)
      : code_unit_(code_unit), data_unit_(data_unit), distance_(distance) {}

  FrameRule Run(std::string_view first, std::string_view second) {
    for (const std::string_view program : {first, second}) {
      initial_ = rule_;
      for (in_ = {program}; !in_.rest.empty() && reached_ <= distance_;) Step(in_.Fixed<uint8_t>());
    }
    return rule_;
  }

 private:
  static std::optional<int64_t>* PlaceOf(uint64_t number, FrameRule& rule) {
    return number == kRip ? &rule.return_address : number == kRbp ? &rule.frame_pointer : nullptr;
  }

  void Save(uint64_t number, std::optional<int64_t> offset) {
    if (auto* place = PlaceOf(number, rule_)) *place = offset;
  }

  void Restore(uint64_t number) {
    if (auto* place = PlaceOf(number, initial_)) Save(number, *place);
  }

  int64_t Offset(bool has_sign) {
    return static_cast<int64_t>(in_.Unsigned(has_sign) * data_unit_);
  }

  void SetBase(uint64_t number) {
    using enum FrameRule::Base;
    rule_.base = number == kRsp ? kStack : number == kRbp ? kFrame : kUnknown;
  }

  void Step(uint8_t code) {
    const uint8_t operand = code & 0x3f;
    if (code >= 0xc0) return Restore(operand);
    if (code >= 0x80) return Save(operand, Offset(false));
    if (code >= 0x40) {
      reached_ += operand * code_unit_;
    } else if (code >= 0x02 && code <= 0x04) {  // advance_loc1, 2 and 4
      reached_ += Reader{in_.Take(1 << (code - 2))}.Fixed<uint32_t>() * code_unit_;
    } else if (code == 0x0a) {  // remember_state
      remembered_.push_back(rule_);
    } else if (code == 0x0b && !remembered_.empty()) {  // restore_state
      rule_ = remembered_.back();
      remembered_.pop_back();
    } else if (code != 0) {
      StepWithOperand(code, in_.Unsigned(code == 0x13));
    }
  }

  void StepWithOperand(uint8_t code, uint64_t first) {
    switch (code) {
      case 0x05:  // offset_extended
      case 0x11:  // offset_extended_sf
        return Save(first, Offset(code == 0x11));
      case 0x06:  // restore_extended
        return Restore(first);
      case 0x09:  // register
        in_.Unsigned();
        [[fallthrough]];
      case 0x07:  // undefined
      case 0x08:  // same_value
        return Save(first, std::nullopt);
      case 0x0c:  // def_cfa
      case 0x12:  // def_cfa_sf
        rule_.offset = code == 0x12 ? Offset(true) : static_cast<int64_t>(in_.Unsigned());
        [[fallthrough]];
      case 0x0d:  // def_cfa_register
        return SetBase(first);
      case 0x0e:  // def_cfa_offset
      case 0x13:  // def_cfa_offset_sf
        rule_.offset = static_cast<int64_t>(code == 0x13 ? first * data_unit_ : first);
        return;
      case 0x0f:  // def_cfa_expression
        in_.Take(first);
        return SetBase(kRip);
      case 0x10:  // expression
      case 0x16:  // val_expression
        in_.Take(in_.Unsigned());
        return Save(first, std::nullopt);
      case 0x2e:  // GNU_args_size
        return;
      default:
        rule_ = {};
        reached_ = UINT64_MAX;
    }
  }

  const uint64_t code_unit_;
  const int64_t data_unit_;
  const uint64_t distance_;  // Of the address, from the start of its function.
  uint64_t reached_ = 0;
  Reader in_;
  FrameRule rule_;
  FrameRule initial_;
  std::vector<FrameRule> remembered_;
};

}  // namespace

FrameTable::Common FrameTable::ReadCommon(std::string_view body) {
  Reader in{body};
  in.Take(1);  // The version.
  const std::string_view letters = in.Take(in.rest.find('\0'));
  in.Take(1);
  Common common = {in.Unsigned(), in.Signed(), letters.starts_with('z')};
  in.Unsigned();  // The return address's register.
  Reader extras{common.has_extras ? in.Take(in.Unsigned()) : ""};
  for (const char letter : letters) {
    if (letter == 'R') common.address_form = extras.Fixed<uint8_t>();
    if (letter == 'P') extras.InForm(extras.Fixed<uint8_t>());
    if (letter == 'L') extras.Take(1);
  }
  common.program = in.rest;
  return common;
}

FrameTable::FrameTable(ElfFile::Section section) {
  std::map<size_t, size_t> commons_by_offset;
  for (Reader all{section.bytes}; !all.rest.empty();) {
    const size_t offset = section.bytes.size() - all.rest.size();
    Reader in{all.Take(all.Fixed<uint32_t>())};
    const auto distance_to_common = in.Fixed<uint32_t>();
    if (distance_to_common == 0) {
      commons_by_offset[offset] = commons_.size();
      commons_.push_back(ReadCommon(in.rest));
      continue;
    }
    const auto found = commons_by_offset.find(offset + 4 - distance_to_common);
    if (found == commons_by_offset.end()) continue;
    const Common& common = commons_[found->second];
    const bool relative = (common.address_form & 0x70) == kRelativeToItself;
    const uint64_t begin =
        in.InForm(common.address_form) + (relative ? section.address + offset + 8 : 0);
    const uint64_t size = in.InForm(common.address_form);
    if (common.has_extras) in.Take(in.Unsigned());
    functions_.push_back({begin, size, found->second, in.rest});
  }
  std::ranges::sort(functions_, {}, &Function::begin);
}

std::optional<FrameRule> FrameTable::RuleAt(uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::begin);
  if (after == functions_.begin() || address - after[-1].begin >= after[-1].size) return {};
  const Function& function = after[-1];
  const Common& common = commons_[function.common];
  return RuleMachine(common.code_unit, common.data_unit, address - function.begin)
      .Run(common.program, function.program);
}

}  // namespace lockstep::vclock
