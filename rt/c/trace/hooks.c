/* The interpreter of the programs that full bodies hand over. hooks.h describes the steps. */
#include "hooks_internal.h"
#include "module.h"
#include "thinning.h"
#include "watch.h"

void (*cg_stop_early)(void);

struct machine {
    const uint8_t *next;
    const uint64_t *slots;
    struct cg_scalar *top; /* just above the topmost value */
    struct cg_image image; /* the one being built */
    uint64_t answer;
};

/* Inlining keeps the machine in registers. */
#define STEP static inline __attribute__((always_inline))

STEP uint64_t number(struct machine *m) {
    uint64_t value = *m->next++;
    if (__builtin_expect(value < 0x80, 1))
        return value;
    value &= 0x7f;
    for (unsigned shift = 7; m->next[-1] & 0x80; shift += 7)
        value |= (uint64_t)(*m->next++ & 0x7f) << shift;
    return value;
}

STEP uint64_t slot(struct machine *m) { return *(m->slots - number(m)); }
STEP struct cg_scalar *pop(struct machine *m) { return --m->top; }
STEP void *as_pointer(const struct cg_scalar *value) { return (void *)(uintptr_t)value->bits; }
STEP void push_label(struct machine *m, cg_label label) { *m->top++ = (struct cg_scalar){.label = label}; }

STEP void push(struct machine *m, unsigned step) {
    unsigned width = number(m);
    cg_bits bits = step == CG_STEP_CONSTANT ? number(m) : slot(m);
    if (step == CG_STEP_VALUE && width > 64)
        bits |= (cg_bits)slot(m) << 64;
    if (step == CG_STEP_FETCH) {
        const uint8_t *bytes = (const uint8_t *)(uintptr_t)bits + number(m);
        for (size_t i = cg_size_of_width(width); i--;)
            bits = bits << 8 | bytes[i];
    }
    *m->top++ = (struct cg_scalar){cg_low_bits(bits, width), 0, width};
}

/* A label whose record disagrees with the program is dropped. That happens after an operation with
   an undefined result, or a call through the wrong type. */
static void attach(struct cg_scalar *value, cg_label label) {
    if (!label || !cg_trace.labelling)
        return;
    if (label < cg_trace.max_records && cg_width(label) == value->width && cg_value(label) == (uint64_t)value->bits)
        value->label = label;
    else
        cg_loss(CG_LOSS_INSTRUCTION, cg_any_record(label));
}

static void pin(enum cg_use use, const struct cg_scalar *value) {
    if (value->label)
        cg_pin(use, value->label, value->bits);
}

static struct cg_image cells_for(const struct cg_scalar *value, struct cg_image image, const struct cg_scalar *offset) {
    pin(CG_USE_OTHER, offset);
    return cg_image_slice(image, offset->bits, cg_size_of_width(value->width));
}

static void attach_part(struct cg_scalar *value, cg_label image, const struct cg_scalar *offset) {
    struct cg_image part = cells_for(value, cg_image_find(image), offset);
    if (part.cells)
        attach(value, cg_join(part.cells, value->bits, value->width));
}

static void put(struct cg_image image, const struct cg_scalar *value, const struct cg_scalar *offset) {
    struct cg_image part = cells_for(value, image, offset);
    if (part.cells)
        cg_split(part.cells, *value);
}

static void copy_cells(struct cg_image to, struct cg_image from) {
    for (size_t i = 0; i < to.size && i < from.size; i++)
        to.cells[i] = from.cells[i];
}

STEP void splice(struct machine *m) {
    struct cg_image source = cg_image_find(slot(m));
    size_t from = number(m);
    size_t to = number(m);
    size_t size = number(m);
    struct cg_image part = cg_image_slice(m->image, to, size);
    for (size_t i = 0; i < part.size; i++)
        part.cells[i].label = 0;
    copy_cells(part, cg_image_slice(source, from, size));
}

static void put_argument(struct cg_image image, cg_label label, size_t offset) {
    if (cg_is_image(label)) {
        struct cg_image source = cg_image_find(label);
        copy_cells(cg_image_slice(image, offset, source.size), source);
    } else if (label && cg_trace.labelling && cg_width(label) <= 64) {
        put(image, &(struct cg_scalar){cg_value(label), label, cg_width(label)}, &(struct cg_scalar){.bits = offset});
    }
}

static cg_label load(const struct cg_scalar *address, unsigned width) {
    if (address->label && width % 8 == 0 && width <= 64) {
        cg_label entry = cg_load_through(address->label, as_pointer(address), width / 8);
        if (entry)
            return entry;
    } else if (address->label) {
        cg_pin_access(CG_USE_LOAD, address->label, as_pointer(address), cg_size_of_width(width));
    }
    return cg_shadow_load_scalar(as_pointer(address), width);
}

static void store(const struct cg_scalar *address, const struct cg_scalar *value) {
    struct cg_cell cells[CG_MAX_SCALAR_SIZE];
    size_t size = cg_size_of_width(value->width);
    if (address->label)
        cg_pin_access(CG_USE_STORE, address->label, as_pointer(address), size);
    cg_split(cells, *value);
    cg_shadow_write(address->bits, cells, size);
}

static cg_label load_image(const struct cg_scalar *address, size_t size) {
    cg_pin_access(CG_USE_LOAD, address->label, as_pointer(address), size);
    if (!cg_shadow_any(as_pointer(address), size))
        return 0;
    struct cg_image image = cg_image_begin(size);
    cg_shadow_read(image.cells, as_pointer(address), image.size);
    return cg_image_end(image);
}

static void store_image(const struct cg_scalar *address, cg_label label, size_t size) {
    cg_pin_access(CG_USE_STORE, address->label, as_pointer(address), size);
    struct cg_image image = cg_image_slice(cg_image_find(label), 0, size);
    if (image.cells)
        cg_shadow_write(address->bits, image.cells, size);
    else
        cg_shadow_clear(as_pointer(address), size);
}

/* The frames of earlier calls may have left labels where a new object lies. */
static uint32_t add_object(const struct cg_scalar *address, const struct cg_scalar *size) {
    cg_shadow_clear(as_pointer(address), size->bits);
    return cg_object_add_stack(as_pointer(address), size->bits);
}

STEP void run_memory_step(struct machine *m, unsigned step) {
    struct cg_scalar *in;
    switch (step) {
    case CG_STEP_LOAD:
        m->answer = load(pop(m), number(m));
        break;
    case CG_STEP_STORE:
        in = m->top -= 2;
        store(&in[0], &in[1]);
        break;
    case CG_STEP_COPY:
        in = m->top -= 3;
        cg_trace_copy(as_pointer(&in[0]), in[0].label, as_pointer(&in[1]), in[1].label, in[2].bits, in[2].label);
        break;
    case CG_STEP_FILL:
        in = m->top -= 3;
        cg_trace_fill(as_pointer(&in[0]), in[0].label, in[1].label, in[2].bits, in[2].label);
        break;
    case CG_STEP_LOAD_IMAGE:
        m->answer = load_image(pop(m), number(m));
        break;
    case CG_STEP_STORE_IMAGE:
        in = m->top -= 2;
        store_image(&in[0], in[1].label, number(m));
        break;
    case CG_STEP_NEW_IMAGE:
        m->image = cg_image_begin(number(m));
        break;
    case CG_STEP_SPLICE:
        splice(m);
        break;
    case CG_STEP_PUT:
        in = m->top -= 2;
        put(m->image, &in[0], &in[1]);
        break;
    case CG_STEP_PUT_ARGUMENT: {
        cg_label label = cg_call_argument(number(m));
        put_argument(m->image, label, number(m));
        break;
    }
    case CG_STEP_END_IMAGE:
        push_label(m, cg_image_end(m->image));
        break;
    }
}

STEP void run_frame_step(struct machine *m, unsigned step) {
    struct cg_scalar *in;
    switch (step) {
    case CG_STEP_ADD_OBJECT: {
        in = m->top -= 2;
        uint32_t mark = add_object(&in[0], &in[1]);
        if (!m->answer)
            m->answer = mark + 1;
        break;
    }
    case CG_STEP_REPLACE_OBJECT:
        in = m->top -= 2;
        cg_shadow_clear(as_pointer(&in[0]), in[1].bits);
        cg_object_replace_stack(as_pointer(&in[0]), in[1].bits);
        break;
    case CG_STEP_RELEASE:
        cg_object_release_stack(pop(m)->label - 1);
        break;
    case CG_STEP_FORGET_CALL:
        cg_call_forget();
        break;
    case CG_STEP_ARGUMENT:
        in = m->top -= 2;
        cg_call_pass(as_pointer(&in[1]), number(m), in[0].label);
        break;
    case CG_STEP_ENTER:
        m->answer = (uintptr_t)cg_call_enter(as_pointer(pop(m)));
        break;
    case CG_STEP_LEAVE:
        in = m->top -= 2;
        cg_call_leave(as_pointer(&in[1]), in[0].label);
        break;
    case CG_STEP_RETURNED:
        m->answer = cg_call_returned(as_pointer(pop(m)));
        break;
    case CG_STEP_VA_START:
        in = m->top -= 2;
        cg_call_start_variadic(as_pointer(&in[0]), in[1].label);
        break;
    case CG_STEP_IF_WATCHING:
        m->next += cg_watching();
        break;
    case CG_STEP_WATCH:
        in = m->top -= 3;
        cg_watch_values(number(m), in[0].width, in[0].bits, in[1].bits, in[2].bits);
        break;
    case CG_STEP_LEND:
        in = m->top -= 3;
        cg_watch_lent(as_pointer(&in[0]), as_pointer(&in[1]), as_pointer(&in[2]));
        break;
    case CG_STEP_STOP:
        cg_stop_early();
        break;
    }
}

STEP void run_value_step(struct machine *m, unsigned step) {
    struct cg_scalar *in;
    switch (step) {
    case CG_STEP_CONSTANT:
    case CG_STEP_VALUE:
    case CG_STEP_FETCH:
        push(m, step);
        break;
    case CG_STEP_LABEL:
        attach(m->top - 1, slot(m));
        break;
    case CG_STEP_BARE_LABEL:
        push_label(m, slot(m));
        break;
    case CG_STEP_PART:
        in = pop(m);
        attach_part(in - 1, slot(m), in);
        break;
    case CG_STEP_APPLY: {
        unsigned op = number(m);
        m->top -= cg_arity(op) - 1;
        cg_apply(op, number(m), m->top - 1);
        break;
    }
    case CG_STEP_ANSWER:
        m->answer = pop(m)->label;
        break;
    case CG_STEP_EVENT:
        in = pop(m);
        cg_event(number(m), in->label, in->bits);
        break;
    case CG_STEP_PIN:
        pin(number(m), pop(m));
        break;
    case CG_STEP_LOSE: {
        enum cg_cause cause = number(m);
        if (pop(m)->label)
            cg_loss(cause, cg_any_record(m->top->label));
        break;
    }
    }
}

#define BIT(step) (1ull << CG_STEP_##step)

/* A program without these steps may be left out, which only makes values concrete. */
static const uint64_t needed_steps = BIT(STORE) | BIT(COPY) | BIT(FILL) | BIT(STORE_IMAGE) | BIT(ADD_OBJECT) | BIT(RELEASE) |
                                     BIT(FORGET_CALL) | BIT(ENTER) | BIT(RETURNED) | BIT(VA_START) | BIT(STOP) |
                                     BIT(REPLACE_OBJECT) | BIT(PUT_ARGUMENT) | BIT(WATCH) | BIT(LEND);

uint64_t cg_interpret(const uint8_t *program, const uint64_t *slots) {
    struct cg_scalar stack[CG_MAX_DEPTH];
    struct machine m = {.next = program, .slots = slots, .top = stack};
    uint64_t steps = 0;
    for (unsigned step; (step = *m.next++) != CG_STEP_END;) {
        steps |= 1ull << step;
        if (step < CG_STEP_LOAD)
            run_value_step(&m, step);
        else if (step < CG_STEP_ADD_OBJECT)
            run_memory_step(&m, step);
        else
            run_frame_step(&m, step);
    }
    /* The filter also sends loads here that lie next to labels. */
    if (!(steps & needed_steps) && (!(steps & BIT(LOAD)) || m.answer || stack->label))
        cg_thinning_count(program);
    return m.answer;
}
