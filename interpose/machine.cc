#include "interpose/machine.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstring>

// The shim is compiled without vector registers, so entering it saves only the general ones.
asm(R"(
  .macro symbol name
    .globl \name
    .hidden \name
    \name:
  .endm
  .macro function name
    .type \name, @function
    symbol \name
    .cfi_startproc
  .endm
  .macro end name
    .cfi_endproc
    .size \name, . - \name
  .endm
  .macro save register
    push \register
    .cfi_adjust_cfa_offset 8
  .endm
  .macro restore register
    pop \register
    .cfi_adjust_cfa_offset -8
  .endm
  .macro load_call
    mov 48(%rdi), %r9
    mov 40(%rdi), %r8
    mov 32(%rdi), %r10
    mov 24(%rdi), %rdx
    mov 16(%rdi), %rsi
    mov (%rdi), %rax
    mov 8(%rdi), %rdi
  .endm
  .text

  # Copied to kGate.
  .balign 16
  symbol lockstep_gate
    syscall
    ret
  .balign 8
    syscall
    ret
  .balign 8
  1: .quad 0
  .balign 16
  .set ticket, 0
  .rept 64
    syscall
    mov $ticket, %ecx
    jmp *1b(%rip)
    .balign 16
    .set ticket, ticket + 1
  .endr
  symbol lockstep_gate_end

  function lockstep_call_kernel
    load_call
  symbol lockstep_plain_begin
    jmp *lockstep_gate_address(%rip)
  symbol lockstep_return
    ret
  end lockstep_call_kernel

  function lockstep_call_unless_changed
    save %rbx
    .cfi_rel_offset %rbx, 0
    save %r12
    .cfi_rel_offset %r12, 0
    mov %rsi, %rbx
    mov %edx, %r12d
    load_call
    call lockstep_check
    restore %r12
    .cfi_restore %r12
    restore %rbx
    .cfi_restore %rbx
    ret
  end lockstep_call_unless_changed

  function lockstep_check
    cmp %r12d, (%rbx)
    jne 1f
    mov $0x7ff00008, %ecx
    jmp *%rcx
  1: symbol lockstep_check_end
    mov $-4096, %rax
    ret
  end lockstep_check

  # Patched call sites jump to these.
  .balign 32
  function lockstep_shortcuts
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rcx
  .set site, 0
  .rept 64
    mov lockstep_sites + 16 * site(%rip), %rcx
    mov lockstep_sites + 16 * site + 8(%rip), %rax
    lea lockstep_dispatch(%rip), %r11
    jmp lockstep_enter
    .balign 32
    .set site, site + 1
  .endr
  end lockstep_shortcuts

  function lockstep_cloned
    .cfi_undefined %rip
    lea lockstep_after_clone(%rip), %r11
    jmp lockstep_enter
  end lockstep_cloned

  # Stands in for a syscall instruction: builds a Call, runs %r11 on it and goes on at %rcx. Those
  # are the two registers that the instruction itself destroys.
  function lockstep_enter
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rcx
    lea -128(%rsp), %rsp
    .cfi_adjust_cfa_offset 128
    save %rcx
    .cfi_rel_offset %rip, 0
    pushfq
    .cfi_adjust_cfa_offset 8
  .irp register, %r9, %r8, %r10, %rdx, %rsi, %rdi, %rax, %rbp
    save \register
  .endr
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    lea 8(%rsp), %rdi
    and $-16, %rsp
    cld
    call *%r11
    mov %rbp, %rsp
    .cfi_def_cfa_register %rsp
    restore %rbp
    .cfi_restore %rbp
  .irp register, %r11, %rdi, %rsi, %rdx, %r10, %r8, %r9
    restore \register
  .endr
    popfq
    .cfi_adjust_cfa_offset -8
    restore %rcx
    .cfi_register %rip, %rcx
    lea 128(%rsp), %rsp
    .cfi_adjust_cfa_offset -128
    jmp *%rcx
  end lockstep_enter

  # Two entries, to remember whether the program asked for SA_SIGINFO.
  function lockstep_wrapper
    nop
  symbol lockstep_wrapper_with_info
    lea __restore_rt(%rip), %rax
    xchg %rax, (%rsp)
  .irp register, %rax, %rdi, %rsi, %rdx, %rdx
    save \register
  .endr
    call lockstep_before_handler
  .irp register, %rdx, %rdx, %rsi, %rdi, %r11
    restore \register
  .endr
    xor %eax, %eax
    jmp *%r11
  end lockstep_wrapper

  # Unwinders know a signal frame by these very bytes, and gdb by this name.
    nop
  .type __restore_rt, @function
  symbol __restore_rt
    movq $15, %rax
    syscall
  .size __restore_rt, . - __restore_rt

  function lockstep_start
    .cfi_undefined %rip
    mov %rsp, %rdi
    call lockstep_run_as_program
    xor %edx, %edx
    jmp *%rax
  end lockstep_start

  # Until the gate is open.
  function lockstep_unfiltered
    syscall
    ret
  end lockstep_unfiltered
)");

namespace lockstep::shim {

#pragma GCC visibility push(hidden)
extern const char kGateCode[] asm("lockstep_gate");
extern const char kGateCodeEnd[] asm("lockstep_gate_end");
extern const char kPlainBegin[] asm("lockstep_plain_begin");
extern const char kReturn[] asm("lockstep_return");
extern const char kCheck[] asm("lockstep_check");
extern const char kCheckEnd[] asm("lockstep_check_end");
extern const char kShortcuts[] asm("lockstep_shortcuts");
extern const char kCloned[] asm("lockstep_cloned");
extern const char kEnter[] asm("lockstep_enter");
extern const char kWrapper[] asm("lockstep_wrapper");
extern const char kWrapperWithInfo[] asm("lockstep_wrapper_with_info");
extern const char kRestorer[] asm("__restore_rt");
extern const char kUnfiltered[] asm("lockstep_unfiltered");
extern const char kImage[] asm("__ehdr_start");
extern const Elf64_Dyn kDynamicSection[] asm("_DYNAMIC");

struct Site {
  uintptr_t resume;
  long number;
};
[[gnu::used]] std::array<Site, 64> sites asm("lockstep_sites");
[[gnu::used]] const char* gate_address asm("lockstep_gate_address") = kUnfiltered;
#pragma GCC visibility pop

namespace {

constexpr uintptr_t kCheckedGate = kGate + 8;
constexpr uintptr_t kClonedPointer = kGate + 16;
constexpr uintptr_t kFirstCloneStub = kGate + 32;
constexpr uintptr_t kCloneStubSize = 16;
constexpr uintptr_t kShortcutSize = 32;
constexpr uintptr_t kJumpLength = 5;
constexpr uintptr_t kCacheLine = 64;
constexpr uint64_t kHasRestorer = 0x04000000;

std::atomic<size_t> sites_used;

uintptr_t Address(const void* code) { return reinterpret_cast<uintptr_t>(code); }

}  // namespace

bool OpenGate() {
  const long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (CallKernel({SYS_mmap, {kGate, kPageSize, PROT_READ | PROT_WRITE, flags, -1}}) != kGate) {
    return false;
  }
  auto* const gate = reinterpret_cast<char*>(kGate);
  std::memcpy(gate, kGateCode, Address(kGateCodeEnd) - Address(kGateCode));
  *reinterpret_cast<uintptr_t*>(kClonedPointer) = Address(kCloned);
  if (CallKernel({SYS_mprotect, {kGate, kPageSize, PROT_READ | PROT_EXEC}}) != 0) return false;
  gate_address = gate;
  return true;
}

Call Context::ToCall(long number, uintptr_t resume) const {
  const greg_t* r = raw_->uc_mcontext.gregs;
  return {
      number, {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]}, 0, resume};
}

void Context::Finish(long result, uintptr_t resume) {
  raw_->uc_mcontext.gregs[REG_RAX] = result;
  raw_->uc_mcontext.gregs[REG_RIP] = Call::Word(resume);
}

void Context::Divert(long (*handler)(Call&), long number, uintptr_t resume) {
  raw_->uc_mcontext.gregs[REG_RCX] = Call::Word(resume);
  raw_->uc_mcontext.gregs[REG_R11] = Call::Word(handler);
  Finish(number, Address(kEnter));
}

void Context::LeaveStubs() {
  uintptr_t at = instruction();
  const uintptr_t shortcut = at - Address(kShortcuts);
  if (at == kGate) {
    at = Address(kPlainBegin);
  } else if (at == kCheckedGate || (at >= Address(kCheck) && at < Address(kCheckEnd))) {
    at = Address(kCheck);
  } else if (at == kGate + kSyscallLength || at == kCheckedGate + kSyscallLength) {
    at = Address(kReturn);
  } else if (shortcut < sites.size() * kShortcutSize && shortcut % kShortcutSize == 0) {
    at = sites[shortcut / kShortcutSize].resume - kSyscallLength - kJumpLength;
  }
  Finish(result(), at);
}

uintptr_t CloneStub(size_t ticket) { return kFirstCloneStub + ticket * kCloneStubSize; }

Patch ShortcutPatch(long number, uintptr_t resume, bool others_run_meanwhile) {
  const uintptr_t address = resume - kSyscallLength - kJumpLength;
  const auto* code = reinterpret_cast<const uint8_t*>(address);
  const auto immediate = static_cast<uint32_t>(number);
  const bool loads_eax = code[0] == 0xb8 && std::memcmp(code + 1, &immediate, 4) == 0;
  const bool might_load_r8d = code[-1] == 0x41;
  const uintptr_t written_at_once = others_run_meanwhile ? kCacheLine : kPageSize;
  const bool might_tear = address % written_at_once > written_at_once - kJumpLength;
  if (!loads_eax || might_load_r8d || might_tear) return {};
  const size_t site = sites_used++;
  if (site >= sites.size()) return {};
  sites[site] = {resume, number};
  return NearJump(address, Address(kShortcuts) + site * kShortcutSize);
}

Patch NearJump(uintptr_t from, uintptr_t to) {
  const auto distance = static_cast<int64_t>(to - from - kJumpLength);
  if (distance != static_cast<int32_t>(distance)) return {};
  Patch patch{from, kJumpLength, {0xe9}};
  std::memcpy(&patch.bytes[1], &distance, 4);
  return patch;
}

Patch FarJump(uintptr_t from, uintptr_t to) {
  Patch patch{from, 12, {0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0}};  // mov to %rax; jmp
  std::memcpy(&patch.bytes[2], &to, sizeof to);
  return patch;
}

Action OwnAction(void (*handler)(int, siginfo_t*, void*), uint64_t flags, uint64_t mask) {
  return {reinterpret_cast<uintptr_t>(handler), flags | SA_SIGINFO | kHasRestorer,
          Address(kRestorer), mask};
}

Action WrapAction(Action action) {
  if (action.handler <= Address(reinterpret_cast<void*>(SIG_IGN))) return action;
  const char* wrapper = (action.flags & SA_SIGINFO) != 0 ? kWrapperWithInfo : kWrapper;
  return {Address(wrapper), action.flags | SA_SIGINFO | kHasRestorer, action.handler, action.mask};
}

Action UnwrapAction(Action action) {
  if (action.handler == Address(kWrapper)) {
    action.flags &= ~uint64_t{SA_SIGINFO};
  } else if (action.handler != Address(kWrapperWithInfo)) {
    return action;
  }
  return {action.restorer, action.flags, Address(kRestorer), action.mask};
}

void RelocateSelf() {
  const uintptr_t base = Address(kImage);
  const Elf64_Rela* relocations = nullptr;
  size_t count = 0;
  for (const Elf64_Dyn* entry = kDynamicSection; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_RELA) {
      relocations = reinterpret_cast<const Elf64_Rela*>(base + entry->d_un.d_ptr);
    }
    if (entry->d_tag == DT_RELASZ) count = entry->d_un.d_val / sizeof(Elf64_Rela);
  }
  for (size_t i = 0; i < count; ++i) {
    if (ELF64_R_TYPE(relocations[i].r_info) != R_X86_64_RELATIVE) continue;
    *reinterpret_cast<uintptr_t*>(base + relocations[i].r_offset) = base + relocations[i].r_addend;
  }
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace lockstep::shim
