/* What the server's files share. */
#ifndef COLORGO_CONTROL_H
#define COLORGO_CONTROL_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#include "control_state.h"

#pragma GCC visibility push(hidden)

/* Our descriptors lie high up, where they do not change the numbers that the program gets. */
enum cg_slot {
    CG_SLOT_COMMANDS,
    CG_SLOT_REQUESTS,
    CG_SLOT_REPLIES,
    CG_SLOT_INPUT,
    CG_SLOT_PAGEMAP = CG_SLOT_INPUT + CG_MAX_FILES, /* the files of other parts come between */
    CG_SLOT_STDIN, /* and the next two: copies of the standard descriptors */
    CG_NUM_SLOTS = CG_SLOT_STDIN + 3
};

/* A table in shared memory, by the name of its offset in the request. */
#define CG_TABLE(type, name) ((type *)((uintptr_t)cg_control.request + cg_control.request->name))

static inline int cg_fd(enum cg_slot slot) { return cg_control.first_slot + slot; }
static inline void cg_report(enum cg_finding finding) { cg_control.progress->findings |= finding; }

/* attach.c */
bool cg_is_harness(void);
bool cg_has_shadow_sanitizer(void);
bool cg_has_address_sanitizer(void);

/* server.c */
void cg_reply(enum cg_message_kind kind, uint32_t value);
__attribute__((noreturn)) void cg_fail(int error);
/* Becomes the server, and returns only in each runner. */
void cg_serve(void);
/* Puts the descriptors that start-up opened back where they stood. */
void cg_rewind_descriptors(void);
bool cg_descriptors_are_as_at_start(void);
void cg_close_descriptors(unsigned first, unsigned last);

/* alone.c */
/* Called in a new runner in place of cg_run. */
void cg_run_alone(void);
void cg_prepare_backtrace(void);

/* modules.c */
struct dl_phdr_info;
bool cg_file_holds(const struct dl_phdr_info *file, const void *address);
/* Chooses the body of each function, in modules that are loaded later too. */
void cg_set_mode(enum cg_mode mode, bool early_stop);
void cg_call_mutator(const uint8_t *request, size_t size);
/* Gives a function its full body until the next restore. */
void cg_guide_function(uint32_t function);
/* Moves the counters of all modules to the table `covered`. */
void cg_collect_counters(void);

/* coverage.c */
void cg_coverage_begin(void);
void cg_coverage_add(uint8_t *counters, uint32_t count, uint32_t first_block);
/* Fills in the result's coverage, work and novelty. */
void cg_coverage_judge(struct cg_result *result);

/* delivery.c */
struct cg_input;
/* Puts an input where the program will look for it. */
void cg_deliver(uint32_t index, struct cg_input *input);
void cg_deliver_argument(const struct cg_input *input);
void cg_delivery_init(void);
/* Notes that the program may have changed the input's files. */
void cg_input_touched(void);

/* parts.c */
void cg_parts_init(void);
/* Finds the parts in an input's flat form, and leaves the main one in its place. */
void cg_find_parts(struct cg_input *input);
/* Makes and labels the run's arguments and variables. */
void cg_make_words(void);
/* Gives them to the program. If that takes another call of main, it runs the remaining constructors and never returns. */
void cg_pass_words(const void *next_constructor);

/* run.c */
/* Catches the ways in which a run can end. */
void cg_catch_endings(void);
/* Installs a handler for each signal of a crash that has none. */
void cg_catch_crashes(void *handler);
/* Raises a signal with its default action. */
void cg_die_of(int signal);
/* The nanoseconds since the run began. */
uint64_t cg_run_age(void);
/* Called in a new runner. It returns, once for each run, to let the program go on. */
void cg_run(void);
__attribute__((noreturn)) void cg_run_harness(cg_test_function *test);
__attribute__((noreturn)) void cg_end_run(enum cg_outcome outcome, int status);
/* Leaves the current input to a runner of its own. */
__attribute__((noreturn)) void cg_give_up(void);
const struct cg_input *cg_current_input(void);
/* Called from the handler of the signal that the first use of the input has raised. */
void cg_end_prelude(const ucontext_t *context);
void cg_on_crash(int signal, siginfo_t *info, void *context);
bool cg_is_crash_signal(int signal);

#pragma GCC visibility pop

#endif
