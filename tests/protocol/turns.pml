/* The hand-over of turns, for SPIN. An inline is named after the function that it stands for, in
 * vclock/page/scheduler.h, interpose/runtime/ or vclock/daemon/. At each STEP anyone else may run,
 * and a thread may be killed, stopped or signalled. There is one between any two accesses to what
 * others use without the lock, and after each write that outlasts a broken lock.
 *
 * It checks that
 *   - one thread at most has the turn, and only the holder of the lock writes under it;
 *   - no time passes while a thread has work to do, and so that no wake-up is lost;
 *   - the daemon is rung whenever it is next, and does not go on looking in vain;
 *   - the daemon never takes a sleep of the shim's own for a call of the program's.
 *
 * Left out: timers, the program's signals, clone, exec, adoption, and turns that overlap.
 *
 * -DWAIT=     what the threads wait for: FUTEX, FILE, HEARD or UNHEARD
 * -DTHREADS=  2, or 3. The last one posts, and the others wait for that.
 * -DMISHAPS=  0, or how many times a thread is killed or stopped
 * -DPOLLS     the daemon may look at any time, and there is no bell. That makes the search smaller.
 * -DFAULT=    one of the mistakes below, which SPIN must then find, or 0
 *
 * model_test.cc has the commands. After a failure, `./pan -r` shows the steps that lead to it.
 */
#ifndef THREADS
#define THREADS 2
#endif
#ifndef MISHAPS
#define MISHAPS 0
#endif

#define SLEEP 0
#define FUTEX 1   /* Private, so the scheduler keeps its queue. */
#define FILE 2    /* The wake set tells of it. */
#define HEARD 3   /* A shared futex. */
#define UNHEARD 4 /* Any other wait in the kernel. */

#define JUMP_PAST_READY 1
#define JUMP_WITHOUT_GATHERING 2
#define NO_SUSPICION 3
#define NO_LOOK_AT_UNHEARD 4
#define NO_SERIAL 5
#define NAP_THOUGH_RUNG 6
#define NO_RING_ON_ARRIVAL 7
#define NO_REBUILD 8
#define NO_RETRY_AFTER_REBUILD 9
#define NO_SECOND_WAKE 10
#define NO_NUDGE_AFTER_STOP 11
#define FORGET_STOPPED_WAKER 12
#define SIGNAL_BEFORE_SENDING_AWAY 13
#define FLAG_AFTER_PROBE 14
#define FLAG_FOR_EACH_NAP 15
#define NAP_HIDES_ARRIVAL 16
#define SIGNAL_BEFORE_OUSTING 17
#define UNLOCK_BY_STORE 18
#define OUSTED_FOR_GOOD 19

#define POSTER (THREADS - 1)
#define DAEMON THREADS
#define NOBODY (THREADS + 1)
#define NEVER 9

/* Sets have a bit for each thread. */
#define BIT(t) (1 << (t))
#define EVERYONE (BIT(THREADS) - 1)
#define LOWEST(set) ((set) & 1 -> 0 : ((set) & 2 -> 1 : 2))
#define WITH(set, t, has) ((has) -> set | BIT(t) : set & ~BIT(t))
#define THOSE(test) ((test(0)) | (test(1)) << 1 | (test(POSTER)) << POSTER)
#define ALL(test) (THOSE(test) == EVERYONE)
#if THREADS == 2
#define EACH(act) act(0); act(1)
#else
#define EACH(act) act(0); act(1); act(2)
#endif

/* Any of the set, so that all seeds are covered. */
#define PICK(set) \
  if \
  :: (set) & 1 -> other = 0 \
  :: (set) & 2 -> other = 1 \
  :: (set) & 4 -> other = 2 \
  fi

#define WHEN(condition) if :: condition ->
#define END :: else fi

/* Each process is one atomic sequence, which a rendezvous breaks. `unless` needs the `skip`, since
 * it does not guard a d_step. */
chan preemption = [0] of { bit };
#define STEP preemption!0; skip

/* Phase. A serial number only tells whether a copy of a state is still the state. So there is none
 * here: each change marks the copies as STALE. */
#define AWAY 0
#define WAITING 1
#define READY 2
#define RUNNING 3
#define TRYING 4
#define STALE 8

/* Outcome */
#define NONE 0
#define WOKEN 1
#define TIMED_OUT 2

/* Bell */
#define QUIET 0
#define RUNG 1
#define AWAITED 2

/* Motion, in which Runnable also stands for kHeld, and what a probe sees. */
mtype = { Still, Ready, Changed, HandingOver, Runnable, Asleep, Stopped, Ended };

/* The slots. */
byte phase[THREADS], arrived_from[THREADS] = STALE, outcome[THREADS];
byte kind[THREADS], deadline[THREADS] = NEVER;
bool has_key[THREADS], nudged[THREADS], awaits_turn[THREADS], sleeps_briefly[THREADS];
bool ousted[THREADS], waking[THREADS], interrupted[THREADS];
#define HAS_TURN(t) (phase[t] >= RUNNING)
#define PARKED(t) (kind[t] <= FILE)
#define HAS_ARRIVED(t) (arrived_from[t] == phase[t])
#define MAY_WAKE_UNHEARD(t) (phase[t] == WAITING && kind[t] == UNHEARD)

/* The rest of the page. */
byte now, jump_limit, lock = NOBODY, bell, suspects, arrivals;
bool pause, any_arrival, needs_look;
byte alone;                          /* For these, `handovers` is as when their call began. */
byte ready, agenda, queued, runners; /* The index. `runners` also stands for `sole_runner`. */
#define DUE(t) ((agenda & BIT(t)) -> deadline[t] : NEVER)
#define MIN(a, b) (a < b -> a : b)
#define NEXT_DEADLINE MIN(DUE(0), MIN(DUE(1), DUE(POSTER)))

/* The program and the kernel. */
bool is_posted, file_event; /* The wake set is edge-triggered. */
bool dead[THREADS], stopped[THREADS], asleep[THREADS], in_call[THREADS];
bool signalled[THREADS], in_handler[THREADS], daemon_asleep;
#define HALTED(t) (dead[t] || stopped[t])
#define BLOCKED(t) (HALTED(t) || (asleep[t] && (!signalled[t] || in_handler[t])))
#define PROBE(t) (dead[t] -> Ended : (stopped[t] -> Stopped : (BLOCKED(t) -> Asleep : Runnable)))

/* Locals that another process must reach. */
byte copy[THREADS] = STALE, handlers_copy[THREADS] = STALE, daemons_copy[THREADS] = STALE;
bool under_lock[THREADS], cut_off[THREADS];

/* The roster. */
byte suspected, cleared, buried;

/* What is true, whatever the page says. Only the checks read these. */
byte waits_until[THREADS]; /* 0 if it has work to do. */
bool awaits_post[THREADS];
bool excused[THREADS]; /* Stopped from outside, and not yet back in the program. */
byte writer = NOBODY, mishaps, vain_looks;

/* SPIN reports a failed check by its name. */
hidden byte time_may_pass, is_its_turn, is_in_a_call, is_rung_if_next, nobody_is_forgotten;
hidden byte gets_somewhere, one_has_the_turn;
#define CHECK(name, holds) name = (holds); assert(name)
#define WRITES assert(writer == me)

/* The kernel's steps. */

inline EndSleep(t) {
  asleep[t] = false;
  in_call[t] = false;
  vain_looks = 0
}

/* It forgets what nobody reads of a dead thread. */
inline Die(t) {
  dead[t] = true;
  stopped[t] = false; signalled[t] = false; cut_off[t] = false; under_lock[t] = false;
  excused[t] = false;
  waits_until[t] = 0; awaits_post[t] = false; copy[t] = STALE
}

inline Interrupt(t) {
  interrupted[t] = WAIT >= HEARD;
  signalled[t] = !dead[t]
}

/* The scheduler. `me` is whoever runs it. */

inline StoreState(t, next) {
  phase[t] = next;
#if FAULT != NO_SERIAL
  copy[t] = STALE;
  handlers_copy[t] = STALE;
  daemons_copy[t] = STALE;
  arrived_from[t] = STALE;
#endif
  CHECK(one_has_the_turn, !HAS_TURN(t) || THOSE(HAS_TURN) == BIT(t))
}

inline Refile(t) {
  agenda = WITH(agenda, t, phase[t] == WAITING && deadline[t] != NEVER);
  ready = WITH(ready, t, phase[t] == READY);
  runners = WITH(runners, t, HAS_TURN(t));
  has_key[t] = has_key[t] && phase[t] != AWAY && phase[t] != RUNNING;
  queued = WITH(queued, t, has_key[t] && !HAS_TURN(t) && outcome[t] == NONE)
}

inline SetPhase(t, next) {
  d_step { WRITES; StoreState(t, next) };
  STEP;
  d_step { WRITES; Refile(t) }
}

inline MakeReady(t) {
  WHEN(phase[t] != READY) SetPhase(t, READY) END
}

inline EndWait(t, how) {
  WRITES;
  outcome[t] = how;
  queued = queued & ~BIT(t);
  WHEN(me != DAEMON) STEP END;
  MakeReady(t)
}

inline Wake() {
  do
  :: queued != 0 -> other = LOWEST(queued); EndWait(other, WOKEN)
  :: else -> break
  od;
  other = 0
}

inline Dispatch() {
  WHEN(ready != 0)
    PICK(ready);
    SetPhase(other, RUNNING);
    to_wake = other;
    alone = 0;
    other = 0
  END
}

#define IS_STRAY(t) (HAS_ARRIVED(t) && !MAY_WAKE_UNHEARD(t))

/* The participant always has a descriptor in the wake set. */
inline Gather(before_jump) {
  WHEN(!gathered)
#if WAIT == FILE
    gathered = queued != 0 || (before_jump);
    WHEN(gathered && file_event) file_event = false; STEP; Wake() END;
#endif
    WHEN(any_arrival)
      any_arrival = false;
      STEP;
      arrivals = arrivals & THOSE(IS_STRAY);
      pause = pause || arrivals != 0
    END
  END
}

#define MAY_JUMP_TO(instant) (instant < jump_limit && !pause && !needs_look)
#define LOOK_IS_DUE (needs_look && ready == 0)
#define MAY_REST(t) \
  ((HALTED(t) || excused[t] || waits_until[t] >= target) && (t == me || phase[t] < READY))
#define IS_FIRST(t) (DUE(t) == target)

inline MoveClock() {
  WRITES;
  WHEN(target > now)
    CHECK(time_may_pass, ALL(MAY_REST));
    now = target
  END;
  target = 0
}

inline HandOver() {
#if FAULT != JUMP_WITHOUT_GATHERING
  Gather(ready == 0);
#endif
  WHEN(!pause && !LOOK_IS_DUE)
    target = NEXT_DEADLINE;
    WHEN((ready == 0 || FAULT == JUMP_PAST_READY) && MAY_JUMP_TO(target))
      PICK(THOSE(IS_FIRST));
      WHEN(PARKED(other)) MoveClock(); STEP; EndWait(other, TIMED_OUT) END
    END;
    target = 0;
    other = 0;
    Dispatch()
  END
}

#define IS_NEXT (ready == 0 && MAY_JUMP_TO(until) && until < NEXT_DEADLINE)

inline JumpAlone() {
  WHEN(IS_NEXT)
    Gather(true);
    WHEN(IS_NEXT) target = until; MoveClock(); STEP; result = TIMED_OUT END
  END
}

inline NoteArrival(t) {
  arrivals = arrivals | BIT(t);
  any_arrival = true
}

#define RETRIES(t) (kind[t] == FILE && FAULT != NO_RETRY_AFTER_REBUILD)

inline Rebuild(t) {
  WHEN(HAS_ARRIVED(t)) NoteArrival(t) END;
  nudged[t] = nudged[t] || HAS_TURN(t);
  WHEN(phase[t] == WAITING && (outcome[t] != NONE || RETRIES(t))) StoreState(t, READY) END;
  Refile(t)
}

inline WakeSuccessor() {
  WHEN(to_wake != NOBODY && to_wake != me && (me == DAEMON || awaits_turn[to_wake]))
    STEP;
    WHEN(asleep[to_wake] && !in_call[to_wake]) EndSleep(to_wake) END
  END;
  to_wake = NOBODY
}

/* A member's steps. */

inline RingDaemon() {
#ifdef POLLS
  skip
#else
  STEP;
  if
  :: bell == AWAITED -> bell = RUNG; STEP; daemon_asleep = false
  :: else -> bell = RUNG
  fi
#endif
}

inline Arrive(state) {
  STEP;
  arrived_from[me] = state;
  STEP;
  NoteArrival(me);
  STEP;
  WHEN(runners == 0 && FAULT != NO_RING_ON_ARRIVAL) RingDaemon() END
}

inline AwaitTurn(state) {
  do
  :: !HAS_TURN(me) ->
     state = phase[me];
     awaits_turn[me] = true;
     WHEN(state == AWAY && !HAS_ARRIVED(me)) Arrive(state) END;
     STEP;
     asleep[me] = state == phase[me];
     state = STALE;
     !asleep[me]
  :: else -> break
  od;
  awaits_turn[me] = false;
  STEP
}

inline RegainTurn() {
  if
  :: HAS_TURN(me) -> StoreState(me, RUNNING)
  :: phase[me] == WAITING -> copy[me] = WAITING; Arrive(copy[me]); copy[me] = STALE
  :: else
  fi
}

/* It naps again and again, which a probe cannot tell from one long sleep. */
inline AwaitLock() {
  sleeps_briefly[me] = lock != NOBODY;
  do
  :: lock == NOBODY -> break
  :: lock != NOBODY && !asleep[me] -> asleep[me] = true
#if FAULT == FLAG_FOR_EACH_NAP
  :: lock != NOBODY && asleep[me] ->
     STEP;
     asleep[me] = false;
     sleeps_briefly[me] = false;
     STEP;
     sleeps_briefly[me] = true
#endif
  od;
  asleep[me] = false;
  sleeps_briefly[me] = false;
  lock = me;
  writer = me;
  CHECK(is_its_turn, HAS_TURN(me));
  STEP
}

inline Post(new_kind, new_deadline, new_phase) {
  WRITES;
  outcome[me] = NONE;
  kind[me] = new_kind;
  deadline[me] = new_deadline;
  has_key[me] = new_kind != SLEEP && new_kind != UNHEARD;
  described = true;
  SetPhase(me, new_phase)
}

/* What runs under the lock. */
#define PARK 1
#define TRY_TO_JUMP 2
#define STEP_ASIDE 3
#define BLOCK 4
#define WAKE 5

#define MUST_LOOK_AGAIN (nudged[me] || (what == FUTEX && is_posted))

inline Body() {
  if
  :: (body == PARK || (body == TRY_TO_JUMP && (alone & BIT(me)))) && !MUST_LOOK_AGAIN ->
     if
     :: body == PARK && what == FILE -> gathered = has_gathered && ready != 0
     :: else -> JumpAlone(); has_gathered = body == TRY_TO_JUMP && gathered
     fi;
     WHEN(body == PARK && result == NONE) Post(what, until, WAITING) END
  :: body == STEP_ASIDE ->
     Gather(false);
     WHEN(ready != 0 || needs_look || pause) Post(SLEEP, NEVER, READY) END
  :: body == BLOCK -> Post(what, until, TRYING)
#if WAIT == FUTEX
  :: body == WAKE -> Wake()
#elif WAIT == HEARD
  :: body == WAKE -> suspects = suspects | queued; pause = pause || queued != 0
#endif
  :: else
  fi;
  WHEN(described && body != BLOCK) HandOver() END
}

inline RunUnderLock() {
  WHEN(!HAS_TURN(me)) AwaitTurn(copy[me]) END;
  under_lock[me] = true;
  STEP;
  {
    AwaitLock();
    Body();
    daemon_is_next = runners == 0;
    gathered = false;
    STEP;
    writer = (writer == me -> NOBODY : writer);
    lock = (lock == me || FAULT == UNLOCK_BY_STORE -> NOBODY : lock);
    STEP;
    under_lock[me] = false
  } unless {
    cut_off[me] ->
    d_step {
      cut_off[me] = false;
      under_lock[me] = false;
      ousted[me] = false;
      sleeps_briefly[me] = false;
      was_cut_off = true;
      gathered = false;
      daemon_is_next = false;
      to_wake = NOBODY;
      other = 0;
      target = 0
    };
    AwaitTurn(copy[me])
  };
  WakeSuccessor();
  WHEN(daemon_is_next || body == BLOCK) daemon_is_next = false; RingDaemon() END
}

inline BeginWait(new_what, new_until) {
  what = new_what;
  until = new_until;
  waits_until[me] = until;
  awaits_post[me] = what != SLEEP;
  alone = WITH(alone, me, runners != 0 && what >= FILE && what != UNHEARD && until < jump_limit)
}

#define OWE(t) waits_until[t] = (awaits_post[t] -> 0 : waits_until[t])
#define IS_IN_CALL(t) in_call[t]
#define END_CALL(t) asleep[t] = asleep[t] && !in_call[t]; in_call[t] = false

/* The poster sleeps or yields, posts, and sleeps. A waiter waits for that, at first perhaps with a
 * timeout. `line` is the place in that program. */
proctype Thread(byte me) provided (dead[me] || !(stopped[me] || signalled[me] || in_handler[me])) {
  byte line, body, what, until, result, other, target, to_wake = NOBODY;
  bool gathered, has_gathered, described, was_cut_off, daemon_is_next;

  atomic {
    skip;
  await_turn:
    AwaitTurn(copy[me]);
    result = (result == NONE && described -> outcome[me] : result);
    described = false;
    was_cut_off = false;
    has_gathered = false;
    WHEN(body == PARK && result != TIMED_OUT && !(result == WOKEN && what == FUTEX))
      nudged[me] = false;
      result = NONE;
      goto attempt
    END;
    WHEN(body == BLOCK && result == NONE) goto wait END;
    assert(result != TIMED_OUT || now >= until);

  program:
    /* One that is continued just as it is sent away runs on until the signal, but alone. */
    CHECK(is_its_turn, (THOSE(HAS_TURN) & ~BIT(me)) == 0);
    d_step {
      excused[me] = excused[me] && !HAS_TURN(me);
      waits_until[me] = 0;
      awaits_post[me] = false;
      alone = alone & ~BIT(me);
      body = 0;
      what = 0;
      until = 0;
      result = NONE;
      has_gathered = false;
      interrupted[me] = false;
      outcome[me] = NONE; /* Nobody reads these before the next Post. */
      kind[me] = SLEEP;
      deadline[me] = NEVER;
      line++
    };
    if
    :: line == 1 && me == POSTER -> body = STEP_ASIDE; goto take_lock
    :: line == 1 -> BeginWait((me == POSTER -> SLEEP : WAIT), now + 1)
    :: line <= 2 && me != POSTER -> line = 2; BeginWait(WAIT, NEVER)
    :: line == 2 && me == POSTER -> goto post
    :: line == 3 && me == POSTER -> BeginWait(SLEEP, now + 1)
    :: else -> Die(me); false
    fi;

  attempt:
    WHEN(what != SLEEP && is_posted) goto program END;
    WHEN(body == 0 && (alone & BIT(me))) body = TRY_TO_JUMP; goto take_lock END;
  wait:
    body = (what >= HEARD -> BLOCK : PARK);
    interrupted[me] = false;
  take_lock:
    RunUnderLock();
    if
    :: body == TRY_TO_JUMP ->
       was_cut_off = false;
       alone = alone & ~BIT(me);
       WHEN(result == TIMED_OUT) goto program END;
       goto wait
    :: body == WAKE ->
       WHEN(was_cut_off) was_cut_off = false; goto take_lock END;
       EACH(OWE);
       waking[me] = false;
       goto program
#if WAIT >= HEARD
    :: body == BLOCK -> /* CallUnlessChanged */
       do
       :: STEP;
          if
          :: was_cut_off || interrupted[me] -> break
          :: else ->
             WHEN(is_posted) result = WOKEN; break END;
             asleep[me] = true;
             in_call[me] = true;
             !asleep[me]
          fi
       od;
       RegainTurn()
#endif
    :: else
    fi;
    goto await_turn;

  post:
    is_posted = true;
#if WAIT == FUTEX
    body = WAKE;
    goto take_lock
#else
    file_event = WAIT == FILE;
    waking[me] = WAIT == HEARD;
    body = (WAIT == HEARD && THOSE(IS_IN_CALL) != 0 && FAULT != NO_SUSPICION -> WAKE : 0);
    EACH(END_CALL);
    EACH(OWE);
    STEP;
    WHEN(body == WAKE) goto take_lock END;
    waking[me] = false;
    goto program
#endif
  } unless {
    /* What a dead thread was doing must not tell states apart. */
    atomic {
      dead[me] ->
      d_step {
        line = 0; body = 0; what = 0; until = 0; result = 0; other = 0; target = 0; to_wake = 0;
        gathered = false; has_gathered = false; described = false; was_cut_off = false;
        daemon_is_next = false
      }
    }
  }
}

/* kWakeSignal comes before the thread's next step, and ends any sleep of its. */
proctype OnWake(byte me) provided (!HALTED(me)) {
  do
  :: atomic {
       signalled[me] ->
       signalled[me] = false;
       in_handler[me] = true;
       EndSleep(me);
       if
       :: ousted[me] && under_lock[me] -> cut_off[me] = true
       :: ousted[me] && !under_lock[me] && FAULT == OUSTED_FOR_GOOD
       :: else ->
          ousted[me] = false;
          WHEN(phase[me] == AWAY) AwaitTurn(handlers_copy[me]) END
       fi;
       in_handler[me] = false
     }
  od
}

/* The daemon's steps. */

#define SUSPECT(set) suspected = suspected | ((set) & ~buried); pause = pause || suspected != 0

/* A holder that is asleep for a turn has got its slot through exec, or has let go by now. */
inline Oust() {
  other = lock;
  STEP;
  seen = PROBE(other);
  WHEN(seen == Stopped || seen == Ended || (seen == Asleep && awaits_turn[other]))
    STEP;
#if FAULT == SIGNAL_BEFORE_OUSTING
    WHEN(lock == other && seen == Stopped) ousted[other] = true; Interrupt(other); STEP END;
#endif
    WHEN(lock == other)
      lock = DAEMON;
      STEP;
#if FAULT != SIGNAL_BEFORE_OUSTING
      ousted[other] = true;
      Interrupt(other);
      STEP;
#endif
      writer = DAEMON;
#if FAULT != NO_REBUILD
      d_step { EACH(Rebuild) };
#endif
      pause = true
    END
  END;
  other = 0;
  seen = 0
}

inline Acquire() {
  do
  :: lock == NOBODY -> lock = DAEMON; writer = DAEMON; break
  :: lock == DAEMON -> break
  :: else -> Oust()
  od
}

inline Release() {
  WRITES;
  gathered = false;
  writer = NOBODY;
  lock = NOBODY;
  WakeSuccessor()
}

inline Bury() {
  SetPhase(other, AWAY);
  buried = buried | BIT(other);
  kind[other] = SLEEP; deadline[other] = NEVER; outcome[other] = NONE; nudged[other] = false;
  ousted[other] = false; awaits_turn[other] = false; sleeps_briefly[other] = false;
  SUSPECT((waking[other] -> EVERYONE : (WAIT == HEARD -> queued : 0)));
  waking[other] = false
}

#define NAPS(t, awaits) (sleeps_briefly[t] && (!(awaits) || FAULT == NAP_HIDES_ARRIVAL))

inline LookAtSleeper() {
  if
  :: awaited && !NAPS(other, awaited) ->
     to_wake = (FAULT == NO_SECOND_WAKE -> NOBODY : other);
     motion = Runnable
  :: else ->
     motion = (sleeps_briefly[other] -> Runnable : Still);
     WHEN(daemons_copy[other] != phase[other]) motion = Changed END;
     WHEN(motion == Still)
       /* Otherwise it would ask for an adoption, and no program here needs one. */
       CHECK(is_in_a_call, phase[other] == TRYING);
       StoreState(other, WAITING);
       STEP;
       Refile(other);
       needs_look = needs_look || kind[other] == UNHEARD
     END
  fi
}

inline LookAtRunner() {
  other = LOWEST(runners);
  daemons_copy[other] = phase[other];
  awaited = awaits_turn[other];
  STEP;
  seen = PROBE(other);
  if
  :: seen == Runnable -> motion = Runnable
  :: seen == Ended -> Bury()
  :: seen == Stopped ->
     STEP;
#if FAULT == SIGNAL_BEFORE_SENDING_AWAY
     Interrupt(other);
     STEP;
     SetPhase(other, AWAY);
#else
     SetPhase(other, AWAY);
     Interrupt(other);
     STEP;
#endif
     SUSPECT((waking[other] && FAULT != FORGET_STOPPED_WAKER -> EVERYONE : BIT(other)))
  :: seen == Asleep ->
     STEP;
     awaited = (FAULT == FLAG_AFTER_PROBE -> awaits_turn[other] : awaited);
     LookAtSleeper()
  fi;
  daemons_copy[other] = STALE;
  other = 0;
  seen = 0;
  awaited = false
}

inline Admit() {
  do
  :: cleared != 0 ->
     other = LOWEST(cleared);
     cleared = cleared & ~BIT(other);
     if
     :: buried & BIT(other)
     :: else ->
        WHEN(phase[other] != WAITING && FAULT != NO_NUDGE_AFTER_STOP) nudged[other] = true END;
        WHEN(HAS_ARRIVED(other)) MakeReady(other) END
     fi
  :: else -> break
  od;
  other = 0;
  needs_look = THOSE(MAY_WAKE_UNHEARD) != 0
}

inline ClearSuspects() {
  SUSPECT(suspects | (arrivals & THOSE(IS_STRAY)));
  suspects = 0;
  arrivals = 0;
  do
  :: suspected != 0 && motion == Still ->
     STEP;
     other = LOWEST(suspected);
     if
     :: PROBE(other) == Ended && !(buried & BIT(other)) -> Bury()
     :: PROBE(other) == Runnable || (PROBE(other) == Asleep && NAPS(other, awaits_turn[other])) ->
        motion = Runnable
     :: else
     fi;
     WHEN(motion == Still)
       cleared = cleared | BIT(other);
       suspected = suspected & ~BIT(other)
     END;
     other = 0
  :: else -> break
  od;
  pause = motion != Still;
  WHEN(motion == Still) WHEN(cleared != 0) STEP END; Admit() END
}

#define STIRS(t) (MAY_WAKE_UNHEARD(t) && !BLOCKED(t))

/* The look at all of them is one step, since the daemon looks again if it has lost the CPU. */
inline LookAtUnheard() {
  STEP;
  if
  :: THOSE(STIRS) != 0 -> motion = Runnable
  :: else -> cleared = THOSE(MAY_WAKE_UNHEARD) & THOSE(HAS_ARRIVED); Admit()
  fi
}

/* Daemon::Look, from where it has the lock. */
inline Look() {
  WHEN(runners != 0) LookAtRunner() END;
  WHEN(motion == Still) ClearSuspects() END;
  WHEN(motion == Still)
    Gather(ready == 0);
    if
    :: pause -> motion = Changed
#if WAIT == UNHEARD && FAULT != NO_LOOK_AT_UNHEARD
    :: !pause && LOOK_IS_DUE -> LookAtUnheard()
#endif
    :: else
    fi
  END;
  motion = (motion == Still && ready != 0 -> Ready : motion)
}

inline FireNext() {
  target = NEXT_DEADLINE;
  PICK(THOSE(IS_FIRST));
  MoveClock();
  EndWait(other, TIMED_OUT);
  WHEN(!PARKED(other)) Interrupt(other); STEP END;
  other = 0
}

#define IS_IDLE(t) (BLOCKED(t) && (HALTED(t) || in_handler[t] || !under_lock[t]))
#define IS_FINISHED(t) (HALTED(t) || waits_until[t] == NEVER)

/* VirtualWorld::Run. While nobody has the turn nobody else takes the lock, so this keeps it from
 * the look until it has given a turn. */
proctype Daemon() {
  byte me = DAEMON, other, target, to_wake = NOBODY;
  mtype motion, seen;
  bool gathered, awaited;

  atomic {
    skip;
  look:
    vain_looks = (ALL(IS_IDLE) -> vain_looks + 1 : 0);
    CHECK(gets_somewhere, vain_looks < 8);
    bell = QUIET;
    motion = Still;
#ifndef POLLS
    STEP;
#endif
    if
#ifndef POLLS
    :: runners != 0 && !ALL(IS_IDLE) -> motion = HandingOver /* If the turn has moved on. */
#endif
    :: Acquire();
       Look();
       WHEN(motion == Still && agenda != 0) STEP; FireNext(); motion = Ready END;
       WHEN(motion == Ready) Dispatch(); motion = HandingOver END;
       Release()
    fi;
    WHEN(motion == Changed) goto look END;

#ifdef POLLS
    STEP;
    if
    :: motion != Still || arrivals != 0
    :: motion == Still && arrivals == 0 && ALL(IS_IDLE) && !ALL(IS_FINISHED) ->
       CHECK(nobody_is_forgotten, false)
    fi;
#else
    STEP;
    WHEN(bell != QUIET && FAULT != NAP_THOUGH_RUNG) goto look END;
    bell = AWAITED;
    daemon_asleep = true;
    STEP;
    /* Only a mishap, or a thread that does not hand over, may need the nap's timeout. */
    if
    :: !daemon_asleep
    :: daemon_asleep && (motion != Still || (bell != AWAITED && mishaps > 0)) ->
       CHECK(is_rung_if_next, motion != HandingOver || runners || !ALL(IS_IDLE) || mishaps);
       daemon_asleep = false
    :: motion == Still && bell == AWAITED && ALL(IS_IDLE) && !ALL(IS_FINISHED) ->
       CHECK(nobody_is_forgotten, false)
    fi;
#endif
    goto look
  }
}

/* Something outside the world kills, stops and continues threads. */
inline Harm(t) {
  mishaps++;
  excused[t] = true;
  EndSleep(t)
}

#define MISHAP(t) \
  :: d_step { mishaps < MISHAPS && !dead[t] -> Harm(t); Die(t) } \
  :: d_step { mishaps < MISHAPS && !HALTED(t) -> Harm(t); stopped[t] = true } \
  :: d_step { stopped[t] && !dead[t] -> stopped[t] = false }

#define START(t) phase[t] = READY; ready = ready | BIT(t); run Thread(t); run OnWake(t)

init {
  atomic {
    /* The participant's deadline may keep the members from moving the clock. */
    if
    :: jump_limit = NEVER
    :: MISHAPS == 0 -> jump_limit = 0
    fi;
    EACH(START);
    run Daemon()
  };
  do
  :: preemption?_
  MISHAP(0)
  MISHAP(1)
#if THREADS == 3
  MISHAP(2)
#endif
  od
}
