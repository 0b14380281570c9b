/* Time limits of a fraction of a millisecond, at no cost to a run that keeps them. A periodic timer
   notes the processor time when it first meets a run, and ends the run a whole limit later. */
#define _GNU_SOURCE
#include <signal.h>
#include <time.h>

#include "control.h"
#include "guard.h"
#include "kernel.h"
#include "reserve.h"

#define SECOND 1000000000ull
#define SHORTEST_PERIOD 100000
#define LONGEST_PERIOD 10000000

/* A new runner faults its pages in, for which no input is to blame. */
#define COLD_RUNS 4
#define COLD_ALLOWANCE 2000000

/* Ticks also come during a restore, so this lies outside the snapshot. Times are in nanoseconds. */
static volatile struct {
    int id;
    uint64_t period; /* zero while the timer is off */
    uint64_t runs, limit, first_seen;
    bool running, held;
} *timer;

static void set_period(uint64_t period) {
    struct itimerspec setting = {{0, period}, {0, period}};
    timer->period = period;
    cg_syscall(SYS_timer_settime, timer->id, 0, &setting, NULL);
}

static void on_tick(void) {
    if (!timer->running || timer->held)
        return;
    struct timespec time;
    cg_syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
    uint64_t now = time.tv_sec * SECOND + time.tv_nsec;
    if (!timer->first_seen)
        timer->first_seen = now;
    else if (now - timer->first_seen >= timer->limit)
        cg_end_run(CG_TIMED_OUT, 0);
}

bool cg_timer_create(void) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = CG_TIMER_SIGNAL};
    if (!(timer = cg_reserve(sizeof *timer)))
        return false;
    cg_catch_signal(CG_TIMER_SIGNAL, (void *)on_tick);
    return cg_syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer->id) == 0;
}

void cg_timer_begin_run(uint64_t limit) {
    uint64_t period = limit / 2 < SHORTEST_PERIOD ? SHORTEST_PERIOD : limit / 2;
    if (period > LONGEST_PERIOD)
        period = LONGEST_PERIOD;
    if (period != timer->period)
        set_period(period);
    timer->limit = ++timer->runs <= COLD_RUNS ? limit + COLD_ALLOWANCE : limit;
    timer->first_seen = 0;
    timer->held = false;
    timer->running = true;
}

void cg_timer_end_run(void) { timer->running = false; }
void cg_timer_hold(bool held) { timer->held = held; }

uint64_t cg_timer_pause(void) {
    uint64_t period = timer->period;
    set_period(0);
    return period;
}

void cg_timer_resume(uint64_t period) { set_period(period); }
