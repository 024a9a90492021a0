#include "interpose/runtime/filter.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "interpose/runtime/kernel.h"
#include "vclock/page/syscalls.h"

namespace lockstep::shim {
namespace {

constexpr uint32_t kCaller = offsetof(seccomp_data, instruction_pointer);
constexpr uint32_t kHighHalf = 4;

// Assembles backwards, from the last instruction to the first, so that every jump's target, which
// must lie ahead, is already known. A label is the count of instructions from it to the end.
class Assembler {
 public:
  using Label = uint32_t;

  explicit Assembler(std::span<sock_filter> code) : code_(code) {}

  Label Put(uint16_t operation, uint32_t operand, uint8_t yes = 0, uint8_t no = 0) {
    code_[code_.size() - ++size_] = {operation, yes, no, operand};
    return size_;
  }

  Label Return(uint32_t action) { return Put(BPF_RET | BPF_K, action); }
  Label Load(uint32_t offset) { return Put(BPF_LD | BPF_W | BPF_ABS, offset); }
  Label And(uint32_t mask) { return Put(BPF_ALU | BPF_AND | BPF_K, mask); }
  Label Jump(Label target) { return Put(BPF_JMP | BPF_JA, size_ - target); }

  Label IfEqual(uint32_t value, Label yes, Label no) { return If(BPF_JEQ, value, yes, no); }

  Label If(uint16_t comparison, uint32_t value, Label yes, Label no) {
    constexpr uint32_t kReach = 250;
    if (size_ - no > kReach) no = Jump(no);
    if (size_ - yes > kReach) yes = Jump(yes);
    return Put(BPF_JMP | comparison | BPF_K, value, size_ - yes, size_ - no);
  }

  template <typename Values>
  void IfOneOf(const Values& values, Label yes, Label no) {
    for (const auto value : values) no = IfEqual(value, yes, no);
  }

  sock_fprog program() const { return {static_cast<uint16_t>(size_), code_.last(size_).data()}; }

 private:
  std::span<sock_filter> code_;
  uint32_t size_ = 0;
};

using Label = Assembler::Label;

Label Compile(Assembler& code, const Match& match, std::span<const int32_t> hidden_fds, Label yes,
              Label no) {
  const uint32_t argument = offsetof(seccomp_data, args) + match.argument * sizeof(uint64_t);
  switch (match.kind) {
    case Match::Kind::kTrue:
      return yes;
    case Match::Kind::kOneOf:
      code.IfOneOf(std::span(match.values).first(match.count), yes, no);
      if (match.mask != UINT32_MAX) code.And(match.mask);
      break;
    case Match::Kind::kNotNull:
      code.IfEqual(0, no, yes);
      code.IfEqual(0, code.Load(argument + kHighHalf), yes);
      break;
    case Match::Kind::kHiddenFd:
      code.IfOneOf(hidden_fds, yes, no);
      break;
    case Match::Kind::kTrappedRestorer:
      code.IfEqual(kTrappedRestorer + kRestorerLength, yes, no);
      return code.Load(kCaller);
    case Match::Kind::kLoadedCaller:
      code.IfEqual(0, yes, no);
      return code.Load(kCaller + kHighHalf);
  }
  return code.Load(argument);
}

// What the rows of one filter are compiled from, and where they jump.
struct Rules {
  uint8_t needs;
  std::span<const int32_t> hidden_fds;
  Label allow;
  Label trap;
};

// Picks among the calls with numbers in [first, last) by bisection. When a filter is installed, the
// kernel runs it for every number, and through one long chain that is a sixth of a node's start.
Label Compile(Assembler& code, const Rules& rules, int first, int last) {
  constexpr int kNumbersInAChain = 16;
  if (last - first > kNumbersInAChain) {
    const int middle = (first + last) / 2;
    const Label above = Compile(code, rules, middle, last);
    const Label below = Compile(code, rules, first, middle);
    return above == below ? above : code.If(BPF_JGE, middle, above, below);
  }
  Label next_call = rules.allow;
  Label next_row = rules.allow;
  const std::span<const Row> rows = Rows();
  for (size_t index = rows.size(); index-- > 0;) {
    const Row& row = rows[index];
    if (row.number < first || row.number >= last) continue;
    if ((row.need & rules.needs) != 0) {
      const Label second = Compile(code, row.second, rules.hidden_fds, rules.trap, next_row);
      next_row = Compile(code, row.first, rules.hidden_fds, second, next_row);
    }
    if (next_row != rules.allow && &row == &RowOf(row.number)) {
      next_call = code.IfEqual(row.number, next_row, next_call);
      next_row = rules.allow;
    }
  }
  return next_call;
}

// The number is checked before anything else, so that the kernel can tell which calls always pass
// and skip the filter for them.
void Compile(Assembler& code, uint8_t needs, std::span<const int32_t> hidden_fds) {
  const Label allow = code.Return(SECCOMP_RET_ALLOW);
  const Label trap = code.Return(SECCOMP_RET_TRAP | kTrapTag);
  code.IfEqual(kGate, allow, trap);
  code.And(~static_cast<uint32_t>(kPageSize - 1));
  code.IfEqual(0, code.Load(kCaller), trap);
  const Label trap_unless_gate = code.Load(kCaller + kHighHalf);
  Compile(code, {needs, hidden_fds, allow, trap_unless_gate}, 0, vclock::kSyscallNumbers);
  code.IfEqual(kAuditArchitecture, code.Load(offsetof(seccomp_data, nr)), allow);
  code.Load(offsetof(seccomp_data, arch));
}

}  // namespace

bool InstallFilter(uint8_t needs, std::span<const int32_t> hidden_fds) {
  const Scratch scratch(BPF_MAXINSNS * sizeof(sock_filter));
  if (scratch.bytes().empty()) return false;
  Assembler code({reinterpret_cast<sock_filter*>(scratch.bytes().data()), BPF_MAXINSNS});
  Compile(code, needs, hidden_fds);
  const sock_fprog program = code.program();
  Sys(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
  return Sys(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
             SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

}  // namespace lockstep::shim
