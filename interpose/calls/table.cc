// A row that matches a call of the dynamic loader's keeps the shim from being preloaded (trial.h).
// docs/calls.md describes these rows for users.
#include "interpose/calls/table.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "interpose/calls/clocks.h"
#include "interpose/calls/clone.h"
#include "interpose/calls/crashes.h"
#include "interpose/calls/descriptors.h"
#include "interpose/calls/exec.h"
#include "interpose/calls/files.h"
#include "interpose/calls/locks.h"
#include "interpose/calls/packet_stamps.h"
#include "interpose/calls/polls.h"
#include "interpose/calls/process.h"
#include "interpose/calls/random.h"
#include "interpose/calls/signals.h"
#include "interpose/calls/sockets.h"
#include "interpose/calls/spin.h"
#include "interpose/calls/timers.h"

namespace lockstep::shim {
namespace {

// Newer than the headers that we build with.
constexpr int kSysFutexWake = 454;
constexpr int kSysFutexWait = 455;
constexpr int kSysFutexRequeue = 456;
constexpr size_t kNumbers = 512;

template <typename... Values>
constexpr Test Masked(uint8_t argument, int mask, Values... values) {
  return {Test::Kind::kOneOf,
          argument,
          sizeof...(values),
          static_cast<uint32_t>(mask),
          {static_cast<uint32_t>(values)...}};
}

template <typename... Values>
constexpr Test Is(uint8_t argument, Values... values) {
  return Masked(argument, -1, values...);
}

constexpr Test HasFlag(uint8_t argument, int flag) { return Masked(argument, flag, flag); }
constexpr Test NotNull(uint8_t argument) { return {Test::Kind::kNotNull, argument}; }
constexpr Test kFromLoadedProgram{Test::Kind::kLoadedCaller};

constexpr Row Hot(Row row) {
  row.hot = true;
  return row;
}

constexpr Row OnlyFor(uint8_t need, Row row) {
  row.need = need;
  return row;
}

constexpr Row OnHiddenFd(int number, long (*handler)(Call&), uint8_t argument) {
  return OnlyFor(Need::kHiddenFds, {number, handler, {Test::Kind::kHiddenFd, argument}});
}

constexpr auto kRows = std::to_array<Row>({
    // Locks. Their rows come first, since the filter tries rows in order.
    Hot({SYS_futex, Futex, NotNull(3)}),
    {SYS_futex, Futex,
     Masked(1, FUTEX_CMD_MASK, FUTEX_WAKE, FUTEX_WAKE_BITSET, FUTEX_WAKE_OP, FUTEX_REQUEUE,
            FUTEX_CMP_REQUEUE)},
    {SYS_futex_waitv, FutexWaitv, NotNull(3)},
    Hot({SYS_mq_timedsend, TimedMessage, NotNull(4)}),
    Hot({SYS_mq_timedreceive, TimedMessage, NotNull(4)}),
    Hot({SYS_semtimedop, Semtimedop, NotNull(3)}),

    // Files and descriptors.
    OnHiddenFd(SYS_close, Close, 0),
    OnHiddenFd(SYS_dup2, Dup2, 1),
    OnHiddenFd(SYS_dup3, Dup2, 1),
    OnHiddenFd(SYS_fcntl, Fcntl, 0),
    {SYS_fcntl, Fcntl, Is(1, F_SETOWN, F_SETOWN_EX, F_NOTIFY, F_SETLEASE)},
    {SYS_fcntl, Fcntl, Is(1, F_SETFL), HasFlag(2, O_ASYNC)},
    {SYS_close_range, CloseRange},
    {SYS_openat, Open, Masked(2, O_ACCMODE | O_CREAT, O_RDWR)},
    {SYS_openat, Open, kFromLoadedProgram},
    OnlyFor(Need::kLoadedLibraries, {SYS_openat, Open}),
    {SYS_open, Open, Masked(1, O_ACCMODE | O_CREAT, O_RDWR)},
    {SYS_open, Open, kFromLoadedProgram},
    OnlyFor(Need::kLoadedLibraries, {SYS_open, Open}),
    {SYS_readlink, Readlink, kFromLoadedProgram},
    OnlyFor(Need::kLoadedLibraries, {SYS_readlink, Readlink}),
    {SYS_readlinkat, Readlink, kFromLoadedProgram},
    OnlyFor(Need::kLoadedLibraries, {SYS_readlinkat, Readlink}),
    OnHiddenFd(SYS_ioctl, Ioctl, 0),
    {SYS_ioctl, Ioctl,
     Is(1, TIOCSPTLCK, TIOCGPTPEER, FIOASYNC, FIOSETOWN, SIOCSPGRP, SIOCGSTAMP_OLD,
        SIOCGSTAMPNS_OLD)},
    OnlyFor(Need::kFileTimes, {SYS_stat, Stat, kFromLoadedProgram}),
    OnlyFor(Need::kFileTimes, {SYS_lstat, Stat, kFromLoadedProgram}),
    OnlyFor(Need::kFileTimes, {SYS_fstat, Stat, kFromLoadedProgram}),
    OnlyFor(Need::kFileTimes, {SYS_newfstatat, Stat, kFromLoadedProgram}),
    OnlyFor(Need::kFileTimes, {SYS_statx, Stat, kFromLoadedProgram}),
    OnlyFor(Need::kSeed, Hot({SYS_getrandom, Getrandom})),

    // Waits for descriptors.
    Hot({SYS_poll, Poll}),
    Hot({SYS_ppoll, Ppoll}),
    Hot({SYS_select, Select}),
    Hot({SYS_pselect6, Pselect}),
    Hot({SYS_epoll_wait, EpollWait}),
    Hot({SYS_epoll_pwait, EpollWait}),
    Hot({SYS_epoll_pwait2, EpollWait}),
    {SYS_io_setup, IoSetup},
    {SYS_io_getevents, IoGetevents, NotNull(4)},
    {SYS_io_pgetevents, IoGetevents},
    Hot({SYS_epoll_ctl, EpollCtl, Is(1, EPOLL_CTL_ADD)}),
    OnlyFor(Need::kInput, {SYS_epoll_ctl, EpollCtl}),

    // Clocks and sleeps.
    Hot({SYS_nanosleep, Nanosleep}),
    Hot({SYS_clock_nanosleep, ClockNanosleep}),
    Hot({SYS_sched_yield, Yield}),
    Hot({SYS_clock_gettime, ClockGettime}),
    {SYS_gettimeofday, Gettimeofday},
    {SYS_time, Time},
    {SYS_times, Times},
    {SYS_sysinfo, Sysinfo},
    {SYS_adjtimex, Adjtimex},
    {SYS_clock_adjtime, Adjtimex, Is(0, CLOCK_REALTIME)},
    {SYS_clock_settime, SetClock, Is(0, CLOCK_REALTIME)},
    {SYS_settimeofday, SetClock},

    // Sockets.
    {SYS_socket, Socket, Is(0, AF_INET, AF_INET6)},
    {SYS_listen, Listen},
    {SYS_setsockopt, Setsockopt, Is(1, SOL_SOCKET),
     Is(2, SO_RCVTIMEO_OLD, SO_RCVTIMEO_NEW, SO_SNDTIMEO_OLD, SO_SNDTIMEO_NEW, SO_TIMESTAMP_OLD,
        SO_TIMESTAMP_NEW, SO_TIMESTAMPNS_OLD, SO_TIMESTAMPNS_NEW, SO_TIMESTAMPING_OLD,
        SO_TIMESTAMPING_NEW)},
    {SYS_setsockopt, Setsockopt, Is(1, IPPROTO_TCP), Is(2, TCP_NODELAY, TCP_CORK, TCP_CONGESTION)},
    {SYS_getsockopt, Getsockopt, Is(1, SOL_SOCKET),
     Is(2, SO_RCVTIMEO_OLD, SO_RCVTIMEO_NEW, SO_SNDTIMEO_OLD, SO_SNDTIMEO_NEW)},
    {SYS_sendto, SendWithoutCork, HasFlag(3, MSG_MORE)},
    {SYS_sendmsg, SendWithoutCork, HasFlag(2, MSG_MORE)},
    {SYS_sendmmsg, SendWithoutCork, HasFlag(3, MSG_MORE)},
    {SYS_recvmmsg, Recvmmsg, NotNull(4)},
    OnlyFor(Need::kPacketStamps, {SYS_recvmmsg, Recvmmsg}),
    OnlyFor(Need::kPacketStamps, Hot({SYS_recvmsg, Recvmsg})),

    // Signals.
    Hot({SYS_rt_sigprocmask, Sigprocmask}),
    Hot({SYS_rt_sigaction, Sigaction}),
    Hot({SYS_rt_sigsuspend, Sigsuspend}),
    Hot({SYS_rt_sigtimedwait, Sigtimedwait}),
    {SYS_rt_sigreturn, nullptr, {Test::Kind::kTrappedRestorer}},  // traps.cc serves it.
    {SYS_signalfd, Signalfd},
    {SYS_signalfd4, Signalfd},
    Hot({SYS_kill, SendSignal}),
    Hot({SYS_tgkill, SendSignal}),
    {SYS_tkill, SendSignal},
    {SYS_rt_sigqueueinfo, SendSignal},
    {SYS_rt_tgsigqueueinfo, SendSignal},
    {SYS_pidfd_send_signal, SendSignal},
    {SYS_mq_notify, MqNotify},

    // Timers.
    {SYS_timer_create, TimerCreate},
    Hot({SYS_timer_settime, TimerSettime}),
    Hot({SYS_timer_gettime, TimerGettime}),
    Hot({SYS_timer_getoverrun, TimerGetoverrun}),
    {SYS_timer_delete, TimerDelete},
    {SYS_setitimer, Setitimer, Is(0, ITIMER_REAL)},
    {SYS_getitimer, Getitimer, Is(0, ITIMER_REAL)},
    Hot({SYS_alarm, Alarm}),
    {SYS_timerfd_create, TimerfdCreate},
    Hot({SYS_timerfd_settime, TimerSettime}),
    Hot({SYS_timerfd_gettime, TimerGettime}),

    // Processes.
    Hot({SYS_clone, Clone}),
    {SYS_fork, Clone},
    Hot({SYS_vfork, Clone}),
    Hot({SYS_wait4, Wait4}),
    Hot({SYS_waitid, Waitid}),
    {SYS_execve, Exec},
    {SYS_execveat, Exec},
    {SYS_unshare, EnterNamespace, HasFlag(0, CLONE_NEWPID)},
    {SYS_setns, EnterNamespace},
    {SYS_setsid, Setsid},
    {SYS_sched_setaffinity, SetAffinity},
    {SYS_prctl, Prctl, Is(0, vclock::kServiceOption, PR_SET_CHILD_SUBREAPER, PR_SET_PDEATHSIG)},

    // clone3 can clear our signal handlers.
    Hot({SYS_clone3, Unsupported}),
    {SYS_io_uring_setup, Unsupported},
    {kSysFutexWake, Unsupported},
    {kSysFutexWait, Unsupported},
    {kSysFutexRequeue, Unsupported},
});

constexpr auto kFirstRowByNumber = [] {
  std::array<uint8_t, kNumbers> first{};
  for (size_t row = kRows.size(); row-- > 0;) first[kRows[row].number] = row;
  return first;
}();

}  // namespace

std::span<const Row> Rows() { return kRows; }

const Row& RowOf(long number) { return kRows[kFirstRowByNumber[number]]; }

long Dispatch(Call& call) { return RowOf(call.number).handler(call); }

}  // namespace lockstep::shim
