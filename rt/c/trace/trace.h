/* Writing a trace's records and events. Full bodies append to its path themselves. */
#ifndef COLORGO_TRACE_H
#define COLORGO_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/single_threaded.h>

#include "reserve.h"
#include "trace_format.h"

#pragma GCC visibility push(hidden)

/* For the server. */

enum cg_trace_mode { CG_TRACE_OFF, CG_TRACE_GUIDED, CG_TRACE_LABELLED };

enum cg_delivery { CG_DELIVER_FILE, CG_DELIVER_STDIN, CG_DELIVER_BUFFER, CG_DELIVER_ARGUMENT };

/* One part of the input. */
struct cg_input {
    uint64_t device, inode; /* of the file that holds it */
    const uint8_t *bytes;   /* must stay valid during the run */
    size_t length;
    enum cg_delivery delivery;
    uint32_t start; /* in the flat form */
};

/* Maps the runtime's own tables. Call it once, before any snapshot or fork. It fails for lack of address space. */
bool cg_trace_init(void (*stop_early)(void));
/* Starts a guided or labelled run that writes to region, which need not be cleared. */
void cg_trace_begin(void *region, size_t region_size, int mode);
/* Ends the trace that has just begun after so many steps, and its run at the next call. */
void cg_trace_set_step_limit(uint64_t steps);
/* Shortens the path so far to the calls that have not returned, and those with events. */
void cg_trace_drop_prelude(const uint8_t *colours, uint32_t num_blocks);
/* Shows all that the run has written outside the program's memory. Writing it back after cg_trace_end resumes the trace. */
void cg_trace_keep(cg_keeper *keep);
/* Cleans the runtime's own tables for the next run. Safe in a signal handler, and without a begin. */
void cg_trace_end(void);
/* Makes all memory and all arguments concrete, after a labelled run. */
void cg_trace_forget_labels(void);
/* Labels size bytes at buffer as the main part from offset on. For an argument, size leaves out the terminator. */
void cg_trace_label_input(void *buffer, size_t offset, size_t size);
/* The label of the main part's length, 64 bits wide, as for a harness's size argument. Zero unless labelling. */
cg_label cg_input_length(void);

/* For hooks and models. Outside a run every table is full, so all of these may be called at any time. */

struct cg_trace {
    struct cg_trace_header *header; /* never null */
    struct cg_record *records; /* indexed by label */
    struct cg_event *events;
    uint8_t *data;
    uint32_t max_path, max_records, max_events, max_data;
    bool labelling; /* the run is labelled, and no table has filled up */
    bool forked;
};

extern struct cg_trace cg_trace;
extern struct cg_trace_header cg_idle_header; /* the header between runs */

static inline uint32_t *cg_trace_path(void) { return (uint32_t *)((char *)cg_trace.header + CG_TRACE_HEADER_SIZE); }
static inline uint32_t *cg_trace_first_step(void) { return (uint32_t *)(cg_trace.header + 1); }

/* Whether another thread or process may be writing to the trace. */
static inline bool cg_concurrent(void) { return !__libc_single_threaded || cg_trace.forked; }

static inline uint64_t cg_mask(unsigned width) { return width >= 64 ? ~0ull : (1ull << width) - 1; }
static inline unsigned cg_width(cg_label label) { return cg_trace.records[label].width; }
static inline uint64_t cg_value(cg_label label) { return cg_trace.records[label].value; }

/* Appends a record and returns its label, or zero once tracing has ended. It masks value to width. */
cg_label cg_record(unsigned op, unsigned width, cg_label a, cg_label b, cg_label c, uint64_t constant,
                   uint64_t value);

/* These return zero when no operand is labelled. Width and value are the result's. Operand values are
   zero-extended, and are read only where the label is zero: so a concrete operand that does not fit
   in 64 bits must be given a label first, by CG_CONCAT of cg_constant parts. */
cg_label cg_unary(unsigned op, unsigned width, cg_label a, uint64_t value);
cg_label cg_binary(unsigned op, unsigned width, cg_label a, uint64_t a_value, cg_label b, uint64_t b_value,
                   uint64_t value);
cg_label cg_ternary(unsigned op, unsigned width, cg_label a, uint64_t a_value, cg_label b, uint64_t b_value,
                    cg_label c, uint64_t c_value, uint64_t value);
cg_label cg_extract(cg_label a, unsigned low_bit, unsigned width, uint64_t value);
cg_label cg_constant(unsigned width, uint64_t value);

/* Takes size bytes of the data, aligned to 8. Returns NULL, without ending the trace, if they are not there. */
void *cg_reserve_data(size_t size);
static inline uint64_t cg_data_offset(const void *data) { return (const uint8_t *)data - cg_trace.data; }

/* Events do nothing when their label is zero. */

/* Appends an event of any kind, setting its step. This one takes a zero label too. */
void cg_append_event(struct cg_event event);
/* A branch, a switch or a divisor. */
void cg_event(enum cg_event_kind kind, cg_label label, uint64_t value);
/* The program went on with the concrete value of label: a callee, an allocation's size, and so on. */
void cg_pin(enum cg_use use, cg_label label, uint64_t value);
/* Tracking was lost. The label, which may be zero here, is of one of the values concerned. */
void cg_loss(enum cg_cause cause, cg_label label);

/* Accesses through labelled addresses. Call the first two before the access, and the others after it. */

/* A load of size bytes. It returns the label of a table read, or else pins the address and returns
   zero: the caller then takes the label from shadow memory as for any load. */
cg_label cg_load_through(cg_label address_label, const void *address, size_t size);
/* A CG_USE_STORE, or a CG_USE_LOAD that is not to be a table read. */
void cg_pin_access(enum cg_use use, cg_label address_label, const void *address, size_t size);
/* The labelled size of a copy, fill or read that starts at address. */
void cg_pin_size(const void *address, size_t size, cg_label size_label);
/* All of memcpy and memmove but the bytes themselves: pins, table reads, and the copy of the labels. */
void cg_trace_copy(void *to, cg_label to_label, const void *from, cg_label from_label, size_t size,
                   cg_label size_label);
/* The same for memset. The byte's label may be of any width. */
void cg_trace_fill(void *to, cg_label to_label, cg_label byte_label, size_t size, cg_label size_label);

#pragma GCC visibility pop

#endif
