/* How a search drives a program. rt/control_format.go and internal/executor/format.go are this file's twins. */
#ifndef COLORGO_CONTROL_FORMAT_H
#define COLORGO_CONTROL_FORMAT_H

#include <stdint.h>

#define CG_CONTROL_VERSION 1
#define CG_CONTROL_VARIABLE "COLORGO_CONTROL"
#define CG_CANARY 0x636f6c6f72676f21ull
#define CG_MAX_BATCH 1024
#define CG_LIBRARIES_SIZE 4096
#define CG_BACKTRACE_SIZE (64 << 10)

/* The descriptors that the program is started with. */
enum cg_descriptor { CG_FD_MEMORY = 3, CG_FD_COMMANDS, CG_FD_REQUESTS, CG_FD_REPLIES, CG_FD_INPUT };

/* What travels on the three pipes. This layout and CG_READY are the same in every version. */
struct cg_message {
    uint32_t kind, value;
};

enum cg_message_kind {
    CG_READY = 1, /* reply: the server is up; the value is CG_CONTROL_VERSION */
    CG_SPAWN,     /* command: fork a runner for the request; the value is a cg_isolation */
    CG_KILL,      /* command: kill the runner, if there is one */
    CG_RUN,       /* request: the value is the request's sequence number */
    CG_DONE,      /* reply: the runner has served the request and waits for the next */
    CG_DIED,      /* reply: the runner and all its children are gone; the value is its wait status */
    CG_FAILED,    /* reply: the server cannot go on; the value is an error number */
};

/* How a runner keeps its runs apart. */
enum cg_isolation {
    CG_FORK,     /* it does one run */
    CG_SNAPSHOT, /* it restores its memory after each run */
    CG_LOOP,     /* it calls a harness again and again, as libFuzzer does */
};

enum cg_mode { CG_LEAN, CG_GUIDED, CG_TRACED };
enum cg_outcome { CG_EXITED, CG_STOPPED, CG_CRASHED, CG_TIMED_OUT };
enum cg_novelty { CG_NOTHING_NEW, CG_NEW_COUNT, CG_NEW_BLOCK };

enum cg_request_flag {
    CG_FORK_FIRST = 1,  /* the server starts before any of the program's code, libraries included */
    CG_EARLY_STOP = 2,  /* the colours apply */
    CG_ALL_PROBES = 4,  /* every probe is cleared before a run, not only the watched ones */
    CG_NO_NOVELTY = 8,  /* the tables `seen` and `frequency` stay as they are */
    CG_INPUT_READY = 16, /* the input file needs no writing */
    CG_LOAD_LOCALE = 32, /* the program calls setlocale, so the server should load the user's */
    CG_INPUT_TOUCHED = 64, /* another process has had the input file since the last request */
    CG_ALONE = 128,        /* with CG_FORK_FIRST: the runtime leaves the run alone,
                              and shares only the marks, which lie CG_BACKTRACE_SIZE into the trace's room */
    /* With CG_ALONE: a crash leaves its stack where a trace would lie, innermost first. Each frame is a line
       with an address in an ELF file, in hexadecimal, a space, and that file's path unless it is the executable. */
    CG_BACKTRACE = 256,
    CG_MUST_FINISH = 512, /* set during a run: it has changed something that only its own end can undo */
    CG_RESUME = 1024,     /* with CG_SNAPSHOT: a run may start from a checkpoint at the first use of its input */
    CG_MUTATE = 1 << 14,  /* each input is a cg_mutation, for the harness's own mutators */
    CG_PAUSE = 1 << 15,   /* a run that has ended reports CG_PAUSED, and keeps its memory until this is cleared */
    CG_WATCH = 1 << 16,   /* a traced run also logs its comparisons */
};

/* What the runtime has found out about the program. */
enum cg_finding {
    CG_IS_HARNESS = 1,
    CG_NO_SNAPSHOT = 2,      /* its memory or the kernel rules snapshots out */
    CG_UNCLEAN_START = 4,    /* its start-up did what a fork cannot carry over */
    CG_OTHER_ABI = 8,        /* a module has another CG_ABI_VERSION */
    CG_OTHER_PROGRAM = 16,   /* the executable has a module that the search does not know */
    CG_SANITIZED = 32,       /* it has a sanitizer with shadow memory */
    CG_PAUSED = 1 << 15,
};

/* Where a module's numbers begin. The table is sorted by hash. */
struct cg_unit {
    uint64_t hash;
    uint32_t first_func, first_block, first_probe;
    uint32_t num_funcs, num_blocks, num_probes;
};

/* The parts of an input beside the main one. Package internal/input describes them and their flat form. */
#define CG_MAX_PARTS 128
#define CG_MAX_FILES 8
#define CG_MAX_TEXT (64 << 10)
#define CG_SEPARATOR "\xfe\xcb\x9d\xe0\xb7\x8f\xc1\xf5"
#define CG_SWITCH_ON '+'
#define CG_MAX_MESSAGES 16
/* In a replay it names the folder that holds the messages. */
#define CG_MESSAGES_VARIABLE "COLORGO_MESSAGES"

enum cg_part_kind { CG_PART_FILE, CG_PART_ARGUMENT, CG_PART_OPTION, CG_PART_VARIABLE, CG_PART_MESSAGE };

/* The declarations follow this, and then the pieces. Strings are given as offsets from its start. */
struct cg_layout {
    uint32_t num_parts, num_pieces;
    uint32_t words_size; /* the most that all words can take together */
};

struct cg_declaration {
    uint32_t kind;
    uint32_t name; /* a file's path, a variable's name, or the constant start of an option */
    uint32_t room; /* of a text */
};

/* The arguments and variables are made of these, in order. */
struct cg_piece {
    uint32_t text;
    int32_t part;    /* whose text follows, or -1 */
    int32_t only_if; /* the part that must be present, or -1 */
    uint32_t ends_word;
};

/* An input follows this, and for a cross-over another. The result goes `slot` bytes into the trace's room, after a 32-bit length. */
struct cg_mutation {
    uint32_t seed, crosses, size, room, slot;
};

/* The start of shared memory. All before `progress` is read-only to the program. */
struct cg_request {
    uint32_t version;
    uint32_t num_units, num_blocks, num_probes, num_watched;
    uint32_t delivery; /* a cg_delivery */
    /* For CG_DELIVER_ARGUMENT: which argument, and where its "@@" stands. */
    uint32_t argument, argument_offset;

    uint32_t sequence, mode, flags;
    uint32_t first, end; /* the inputs to run; the end may be lowered during a run */
    uint32_t max_input;

    /* Offsets of the tables in shared memory. Input i is inputs[bounds[i]..bounds[i+1]). */
    uint64_t units, colours, guided, watched, bounds, inputs;
    uint64_t input_path; /* a string; empty when the input file is CG_FD_INPUT */
    uint64_t progress, results, seen, frequency, covered, probes, libraries, trace, size;

    uint64_t time_limit; /* of each run, in nanoseconds of processor time */
    uint64_t horizon;    /* if not zero, a traced run is stopped soon after so many steps */
    uint64_t layout;     /* the offset of a cg_layout, or zero if the input has one part */
    uint32_t site_budget, site_budget_from, later_site_budget; /* see cg_thinning_begin */
    uint32_t teardown; /* if not zero, a lean run may stop where it calls the function before that number */
};

struct cg_progress {
    uint64_t canary; /* others stand on both sides of the probes */
    uint32_t done;   /* the inputs before this one have results */
    uint32_t findings;
    uint32_t runner;         /* its process id */
    uint32_t num_covered;    /* by the last run */
    uint32_t libraries_used; /* bytes of paths, each ended by a zero */
    uint32_t prelude_microseconds; /* added to; a result leaves them out */
};

struct cg_result {
    uint64_t coverage, nanoseconds;
    uint32_t work;
    uint8_t outcome, status, novelty, hit;
};

struct cg_covered {
    uint32_t block, count;
};

#endif
