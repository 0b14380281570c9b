/* Processor time as a new process would see it. The kernel's count goes on from run to run. */
#define _GNU_SOURCE
#include <sys/resource.h>
#include <sys/times.h>
#include <time.h>

#include "control.h"
#include "guard.h"
#include "kernel.h"

#define SECOND 1000000000ull
#define TICKS_PER_SECOND 100

/* What earlier runs have used, in nanoseconds. A restore clears it. */
static uint64_t earlier;
static uint64_t last_answer;

void cg_guard_clock_resume(void) { earlier = 0; }

/* It is worked out at a run's first question, so that other runs pay nothing. */
static uint64_t time_used(void) {
    struct timespec time;
    cg_syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
    uint64_t total = time.tv_sec * SECOND + time.tv_nsec;
    if (!earlier) {
        uint64_t age = last_answer + cg_run_age();
        earlier = total > age ? total - age : 1;
    }
    return last_answer = total - earlier;
}

/* The clock of a particular process or thread has a negative number. */
static bool counts_processor_time(int clock) {
    return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0;
}

long cg_guard_clock(long number, const long args[6]) {
    long result = cg_syscall(number, args[0], args[1]);
    if (result < 0)
        return result;
    if (number == SYS_clock_gettime && counts_processor_time(args[0])) {
        uint64_t used = time_used();
        *(struct timespec *)args[1] = (struct timespec){used / SECOND, used % SECOND};
    } else if (number == SYS_getrusage && (int)args[0] != RUSAGE_CHILDREN) {
        uint64_t used = time_used();
        struct rusage *usage = (struct rusage *)args[1];
        usage->ru_utime = (struct timeval){used / SECOND, used % SECOND / 1000};
        usage->ru_stime = (struct timeval){0, 0};
    } else if (number == SYS_times && args[0]) {
        *(struct tms *)args[0] = (struct tms){.tms_utime = time_used() / (SECOND / TICKS_PER_SECOND)};
    }
    return result;
}
