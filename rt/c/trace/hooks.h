/* What full bodies use of the runtime. pass/bytecode.go is the twin of the constants here.

   A full body tests inline whether anything it is about to use is labelled. Only then does it call
   the runtime, with a short program that says what it does with those values. */
#ifndef COLORGO_HOOKS_H
#define COLORGO_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

#include "binding.h"
#include "objects.h"
#include "trace_format.h"

/* Full bodies reach this through the GS segment, which costs them no register and no relocation.
   The segment's base is the filter, so that the low half of an address indexes it as it is. */
struct cg_hot {
    void (*run)(void);              /* runs the program at r11 and answers in r11 */
    struct cg_trace_header *header; /* the path follows it */
    const void *zeros;              /* stands in for the colours, or for the labels of arguments */
    uint64_t max_path;
    uint32_t labelling;
    uint32_t pending;    /* how many threads have labels on the way into or out of a call */
    uint32_t outer_dead; /* has CG_DEAD_AFTER_CALL set if no frame below is live */
    uint32_t step_limit; /* the path's length at which the next call ends the run */
    uint32_t watching;   /* all ones in a watched run, and otherwise zero */
    uint8_t unused[12];
    /* How many bytes are labelled among those whose addresses agree in their low 32 bits. */
    uint8_t filter[];
};

#define CG_HOT_RUN (-64)
#define CG_HOT_HEADER (-56)
#define CG_HOT_ZEROS (-48)
#define CG_HOT_MAX_PATH (-40)
#define CG_HOT_LABELLING (-32)
#define CG_HOT_PENDING (-28)
#define CG_HOT_OUTER_DEAD (-24)
#define CG_HOT_STEP_LIMIT (-20)
#define CG_HOT_WATCHING (-16)
#define CG_HEADER_PATH_LENGTH 8

/* The argument slot for the image of a variadic call's register save area and stack arguments. */
#define CG_VARIADIC_SLOT 31
#define CG_REGISTER_SAVE_SIZE 176
#define CG_MAX_DEPTH 32

/* A program works on a stack of values with labels. Each step is a byte, followed by the LEB128
   numbers named after the colon; what it pops stands in brackets, topmost last. A slot is one of
   the words that the full body put aside. The label of a vector or aggregate is an image: a copy
   of the shadow of its bytes. */
enum cg_step {
    CG_STEP_END,
    CG_STEP_CONSTANT,    /* : width, value */
    CG_STEP_VALUE,       /* : width, slot; above 64 bits, also the slot of the high half */
    CG_STEP_FETCH,       /* : width, slot, offset; reads from the address in the slot */
    CG_STEP_LABEL,       /* : slot; labels the top value */
    CG_STEP_BARE_LABEL,  /* : slot; pushes a label or image with no value, only to be passed on */
    CG_STEP_PART,        /* : slot [offset]; labels the top value from an image */
    CG_STEP_APPLY,       /* : op, width [operands] */
    CG_STEP_ANSWER,      /* [value]; answers with its label */
    CG_STEP_EVENT,       /* : kind [value] */
    CG_STEP_PIN,         /* : use [value] */
    CG_STEP_LOSE,        /* : cause [value] */
    CG_STEP_LOAD,        /* : width [address]; answers with the label */
    CG_STEP_STORE,       /* [address, value] */
    CG_STEP_COPY,        /* [to, from, size] */
    CG_STEP_FILL,        /* [to, byte, size] */
    CG_STEP_LOAD_IMAGE,  /* : size [address]; answers with the image */
    CG_STEP_STORE_IMAGE, /* : size [address, image] */
    CG_STEP_NEW_IMAGE,   /* : size; starts an image */
    CG_STEP_SPLICE,      /* : slot, from, to, size; copies into it from another */
    CG_STEP_PUT,         /* [value, offset]; writes into it */
    CG_STEP_PUT_ARGUMENT, /* : index, offset */
    CG_STEP_END_IMAGE,   /* pushes it */
    CG_STEP_ADD_OBJECT,  /* [address, size]; answers with one more than the mark of the first */
    CG_STEP_RELEASE,     /* [that answer] */
    CG_STEP_FORGET_CALL, /* makes all arguments and the result concrete */
    CG_STEP_ARGUMENT,    /* : index [value, callee] */
    CG_STEP_ENTER,       /* [self]; answers with the address of the arguments' labels */
    CG_STEP_LEAVE,       /* [value, self] */
    CG_STEP_RETURNED,    /* [callee]; answers with the result's label */
    CG_STEP_VA_START,    /* [va_list, image] */
    CG_STEP_STOP,
    CG_STEP_REPLACE_OBJECT, /* [address, size]; adds it in place of any that starts there */
    CG_STEP_IF_WATCHING,    /* in a watched run, skips the END that follows */
    CG_STEP_WATCH,          /* : op [a, b, address] */
    CG_STEP_LEND,           /* [pointer, pointer, callee] */
};

void __colorgo_add_globals(struct cg_globals *globals);
void __colorgo_remove_globals(struct cg_globals *globals);

#pragma GCC visibility push(hidden)

/* Null until cg_trace_init. Snapshots do not restore what it points to. */
extern struct cg_hot *cg_hot;

/* Starts a guided or labelled run: blocks are logged after header, and no frame below is live. */
void cg_hooks_begin(struct cg_trace_header *header, uint32_t max_path, bool labelling);
/* Stops logging. Safe in a signal handler, and without a begin. */
void cg_hooks_end(void);

#pragma GCC visibility pop

#endif
