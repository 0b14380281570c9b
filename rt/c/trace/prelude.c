/* Taking out of a trace the calls that no input can change. */
#include "module.h"
#include "trace.h"

#define MAX_DEPTH 4096

/* The steps that are left stay in front of where the path goes on, since a full body may have its length in a register. */
void cg_trace_drop_prelude(const uint8_t *colours, uint32_t num_blocks) {
    struct cg_trace_header *header = cg_trace.header;
    uint32_t *path = cg_trace_path(), length = header->path_length, kept = 0;
    struct cg_event *event = cg_trace.events, *end = event + header->num_events;
    uint32_t starts[MAX_DEPTH], depth = 0, needed = 0; /* steps before `needed` lead to an event */
    for (uint32_t step = 0; step < length; step++) {
        uint8_t colour = path[step] < num_blocks ? colours[path[step]] : 0;
        if (colour & CG_ENTERS && depth++ < MAX_DEPTH)
            starts[depth - 1] = kept;
        path[kept++] = path[step];
        for (; event < end && event->step == step; event++)
            event->step = (needed = kept) - 1;
        if (colour & CG_RETURNS && step + 1 < length && depth > 0 && --depth < MAX_DEPTH && starts[depth] >= needed)
            kept = starts[depth];
    }
    uint32_t first = length - kept;
    while (kept--)
        path[first + kept] = path[kept];
    while (event-- > cg_trace.events)
        event->step += first;
    *cg_trace_first_step() = first;
}
