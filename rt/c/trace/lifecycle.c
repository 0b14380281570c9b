/* Setting up the parts of a trace, and beginning and ending each run in all of them. */
#include <pthread.h>

#include "access.h"
#include "hooks_internal.h"

static void note_fork(void) { cg_trace.forked = true; }

bool cg_trace_init(void (*stop_early)(void)) {
    if (!cg_hooks_init() || !cg_shadow_init())
        return false;
    cg_stop_early = stop_early;
    cg_objects_init();
    cg_access_init();
    pthread_atfork(note_fork, NULL, NULL);
    return true;
}

static uint32_t capacity(size_t bytes, size_t entry_size) {
    size_t count = bytes / entry_size;
    return count < CG_SHADOW_MAX_LABEL ? count : CG_SHADOW_MAX_LABEL - 1;
}

void cg_trace_begin(void *region, size_t region_size, int mode) {
    size_t share = (region_size - CG_TRACE_HEADER_SIZE) / 16 & ~(size_t)63;
    uint8_t *data = (uint8_t *)region + CG_TRACE_HEADER_SIZE + CG_PATH_SHARE * share;
    uint8_t *events = data + CG_DATA_SHARE * share;
    uint8_t *records = events + CG_EVENT_SHARE * share;
    cg_trace = (struct cg_trace){
        .header = region,
        .data = data,
        .events = (struct cg_event *)events,
        .records = (struct cg_record *)records,
        .max_path = capacity(CG_PATH_SHARE * share, sizeof(uint32_t)),
        .max_data = capacity(CG_DATA_SHARE * share, 1),
        .max_events = capacity(CG_EVENT_SHARE * share, sizeof(struct cg_event)),
        .max_records = capacity(CG_RECORD_SHARE * share, sizeof(struct cg_record)),
        .labelling = mode == CG_TRACE_LABELLED,
    };
    *cg_trace.header = (struct cg_trace_header){.version = CG_TRACE_VERSION, .num_records = 1};
    *cg_trace_first_step() = 0;
    cg_hooks_begin(cg_trace.header, cg_trace.max_path, cg_trace.labelling);
    if (cg_trace.labelling) {
        cg_trace.records[0] = (struct cg_record){0};
        cg_objects_begin();
        cg_access_begin();
    }
}

void cg_trace_set_step_limit(uint64_t steps) {
    if (cg_hot && steps < cg_trace.max_path)
        cg_hot->step_limit = cg_hot->max_path = cg_trace.max_path = steps;
}

void cg_trace_keep(cg_keeper *keep) {
    const struct cg_trace_header *header = cg_trace.header;
    uint32_t first = *cg_trace_first_step();
    keep(cg_hot, sizeof *cg_hot);
    keep(header, sizeof *header + sizeof first);
    keep(cg_trace_path() + first, (header->path_length - first) * sizeof(uint32_t));
    if (!cg_trace.labelling)
        return;
    keep(cg_trace.records, header->num_records * sizeof *cg_trace.records);
    keep(cg_trace.events, header->num_events * sizeof *cg_trace.events);
    keep(cg_trace.data, header->data_size);
    cg_shadow_keep(keep);
    cg_objects_keep(keep);
}

void cg_trace_end(void) {
    cg_trace.labelling = false;
    cg_hooks_end();
    cg_trace.header = &cg_idle_header;
    cg_objects_reset();
}

void cg_trace_forget_labels(void) {
    cg_shadow_reset();
    cg_call_forget();
    cg_hot->pending = 0;
}
