/* Loads, stores and copies through labelled addresses: a table read where that is cheap, otherwise a pin. */
#include "access.h"

#include "objects.h"
#include "reserve.h"
#include "shadow.h"
#include "term.h"

enum {
    MAX_TABLE_BYTES = 16 << 10,
    MAX_TABLE_SPREAD = 256 << 10, /* with the gaps between entries */
    MAX_SNAPSHOTS = 64,           /* of one table, after which it counts as a work area */
    MAX_COPY_BY_TABLE = 32,
    MAX_LABELLED_FILL = 4096,
    MAX_ROOT_DEPTH = 12,
    CACHE_SLOTS = 512,
};

/* What was learnt in this run. Keys include the run's number, so nothing needs clearing. */
static struct {
    uint64_t run;
    uint64_t pins[CACHE_SLOTS];
    struct snapshot {
        uint64_t key;
        uint32_t offset;
        uint16_t versions;
        bool constant;
    } snapshots[CACHE_SLOTS];
} *cache;

void cg_access_init(void) { cache = cg_reserve(sizeof *cache); }

void cg_access_begin(void) {
    if (cache)
        cache->run++;
}

static uint64_t key_of(uint64_t a, uint64_t b) {
    uint64_t hash = (a + (cache->run << 48)) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 31 ^ b) * 0xc2b2ae3d27d4eb4f;
    return hash ^ hash >> 29;
}

struct access {
    enum cg_use use;
    cg_label label;
    uintptr_t address;
    size_t size;
    struct cg_object object; /* zero if unknown */
};

static struct access access_to(enum cg_use use, cg_label label, const void *address, size_t size) {
    struct access access = {use, label, (uintptr_t)address, size, {0, 0}};
    cg_object_find(access.address, &access.object);
    return access;
}

static void report(enum cg_event_kind kind, const struct access *access) {
    cg_append_event((struct cg_event){
        .kind = kind,
        .detail = access->use,
        .label = access->label,
        .size = access->size < UINT32_MAX ? access->size : UINT32_MAX,
        .value = access->address,
        .base = access->object.base,
        .limit = access->object.base + access->object.size,
    });
}

/* Names what varies in an address, looking through the constants and extensions that lose nothing of it. */
static uint64_t root_of(cg_label label, int depth) {
    for (; depth > 0; depth--) {
        const struct cg_record *record = &cg_trace.records[label];
        bool scales = record->op == CG_MUL || (record->op == CG_SHL && record->a);
        bool adds = record->op == CG_ADD || record->op == CG_SUB;
        if (record->a && record->b)
            return adds ? key_of(root_of(record->a, depth / 2), root_of(record->b, depth / 2)) : label;
        if (!adds && !scales && record->op != CG_ZEXT && record->op != CG_SEXT)
            break;
        label = record->a | record->b;
    }
    return label;
}

/* Pinning p[i] pins p[i + 1] and p[2 * i] too, so such accesses to one object share a key. */
static uint64_t pin_key(const struct access *access) {
    return key_of(access->object.base, root_of(access->label, MAX_ROOT_DEPTH) << 8 | access->use);
}

static bool is_pinned(uint64_t key) { return cache->pins[key % CACHE_SLOTS] == key; }

static void pin(const struct access *access, uint64_t key) {
    cache->pins[key % CACHE_SLOTS] = key;
    report(CG_EVENT_PIN, access);
}

void cg_pin_access(enum cg_use use, cg_label address_label, const void *address, size_t size) {
    if (!address_label || !cg_trace.labelling || !cache)
        return;
    struct access access = access_to(use, address_label, address, size);
    uint64_t key = pin_key(&access);
    if (!is_pinned(key))
        pin(&access, key);
}

void cg_pin_size(const void *address, size_t size, cg_label size_label) {
    if (!size_label)
        return;
    struct cg_event event = {.kind = CG_EVENT_PIN, .detail = CG_USE_SIZE, .label = size_label, .value = size};
    struct cg_object object;
    if (cg_object_find((uintptr_t)address, &object)) {
        event.base = (uintptr_t)address;
        event.limit = object.base + object.size;
    }
    cg_append_event(event);
}

/* Finds the entries that a load can select. It fails if they are too many, or not known to be readable. */
static bool find_entries(const struct access *load, struct cg_range range, struct cg_table *table) {
    struct cg_object within = load->object;
    if (!within.size && !cg_object_find_segment(load->address, &within))
        return false;
    int64_t address = load->address, low = within.base, high = within.base + within.size - load->size;
    if (!load->object.size && (range.low < low || range.high > high))
        return false;
    low = range.low > low ? range.low : low;
    high = range.high < high ? range.high : high;
    if (address < low || address > high || high - low > MAX_TABLE_SPREAD || range.stride > MAX_TABLE_SPREAD)
        return false;
    uint32_t stride = range.stride ? range.stride : 1, before = (uint32_t)(address - low) / stride;
    *table = (struct cg_table){address - before * stride, before + 1 + (uint32_t)(high - address) / stride, stride};
    return table->count * load->size <= MAX_TABLE_BYTES;
}

static bool is_current(const struct cg_table *table, size_t size) {
    const uint8_t *copy = (const uint8_t *)(table + 1), *memory = (const uint8_t *)table->base;
    if (table->stride == size)
        return cg_same_bytes(copy, memory, table->count * size);
    for (uint32_t i = 0; i < table->count; i++)
        if (!cg_same_bytes(copy + i * size, memory + i * table->stride, size))
            return false;
    return true;
}

static struct cg_table *take_snapshot(struct cg_table head, size_t size) {
    /* The last quarter of the data is kept for fields and texts, which are small and worth more. */
    if (cg_trace.header->data_size > cg_trace.max_data / 4 * 3)
        return NULL;
    struct cg_table *table = cg_reserve_data(sizeof head + head.count * size);
    if (!table)
        return NULL;
    *table = head;
    uint8_t *copy = (uint8_t *)(table + 1);
    const uint8_t *memory = (const uint8_t *)head.base;
    if (head.stride == size)
        cg_copy_bytes(copy, memory, head.count * size);
    else
        for (uint32_t i = 0; i < head.count; i++)
            cg_copy_bytes(copy + i * size, memory + i * head.stride, size);
    return table;
}

/* Returns a snapshot of the entries as they are now, reusing the last one if it still fits.
   There is none of memory that holds labels. */
static const struct cg_table *snapshot_of(struct cg_table head, size_t size) {
    uint64_t key = key_of(head.base, (uint64_t)head.count << 40 | (uint64_t)head.stride << 8 | size);
    struct snapshot *slot = &cache->snapshots[key % CACHE_SLOTS], last = *slot;
    const struct cg_table *table = last.key == key ? (const struct cg_table *)(cg_trace.data + last.offset) : NULL;
    if (table && last.constant)
        return table;
    if (cg_shadow_any((const void *)head.base, (head.count - 1) * head.stride + size))
        return NULL;
    if (table && cg_same_bytes(table, &head, sizeof head) && is_current(table, size))
        return table;
    unsigned versions = table ? last.versions + 1 : 1;
    table = versions <= MAX_SNAPSHOTS ? take_snapshot(head, size) : NULL;
    if (table)
        *slot = (struct snapshot){key, cg_data_offset(table), versions, cg_object_is_constant(head.base)};
    return table;
}

static cg_label read_table(const struct access *load) {
    struct cg_range range = cg_range_of(load->label);
    struct cg_table head;
    if (load->size > 8 || range.chooses_pointer)
        return 0;
    /* Memory that holds labels is a buffer, not a table: the pin loses nothing that a later query cannot move. */
    if (load->object.size && cg_shadow_any((const void *)load->address, 1))
        return 0;
    if (!find_entries(load, range, &head)) {
        cg_loss(CG_LOSS_TABLE, load->label);
        return 0;
    }
    const struct cg_table *table = snapshot_of(head, load->size);
    if (!table)
        return 0;
    uint64_t value = cg_read_value((const void *)load->address, load->size);
    return cg_record(CG_TABLE, 8 * load->size, load->label, 0, 0, cg_data_offset(table), value);
}

cg_label cg_load_through(cg_label address_label, const void *address, size_t size) {
    if (!address_label || !size || !cg_trace.labelling || !cache)
        return 0;
    struct access load = access_to(CG_USE_LOAD, address_label, address, size);
    uint64_t key = pin_key(&load);
    if (is_pinned(key))
        return 0;
    cg_label label = read_table(&load);
    if (label)
        report(CG_EVENT_ACCESS, &load);
    else
        pin(&load, key);
    return label;
}

/* A struct that is copied out of a table is read from it word by word. */
static void copy_from_table(uint8_t *to, const uint8_t *from, cg_label from_label, size_t size) {
    for (size_t done = 0; done < size; done += 8) {
        size_t part = size - done < 8 ? size - done : 8;
        struct cg_term address = cg_plus(cg_term(from_label, 64, (uintptr_t)from), done);
        cg_label label = cg_load_through(address.label, from + done, part);
        if (!label)
            return;
        cg_shadow_store(to + done, part, label);
    }
}

void cg_trace_copy(void *to, cg_label to_label, const void *from, cg_label from_label, size_t size,
                   cg_label size_label) {
    if (!cg_trace.labelling)
        return;
    cg_shadow_copy(to, from, size);
    if (!(to_label | from_label | size_label))
        return;
    cg_pin_size(to, size, size_label);
    cg_pin_size(from, size, size_label);
    if (!size)
        return;
    cg_pin_access(CG_USE_STORE, to_label, to, size);
    bool apart = (uintptr_t)to - (uintptr_t)from + size >= 2 * size;
    if (from_label && !size_label && size <= MAX_COPY_BY_TABLE && apart)
        copy_from_table(to, from, from_label, size);
    else
        cg_pin_access(CG_USE_LOAD, from_label, from, size);
}

void cg_trace_fill(void *to, cg_label to_label, cg_label byte_label, size_t size, cg_label size_label) {
    if (!cg_trace.labelling)
        return;
    cg_shadow_clear(to, size);
    cg_pin_size(to, size, size_label);
    if (!size)
        return;
    cg_pin_access(CG_USE_STORE, to_label, to, size);
    if (!byte_label)
        return;
    byte_label = cg_extract(byte_label, 0, 8, cg_value(byte_label));
    for (size_t i = 0; i < size && i < MAX_LABELLED_FILL; i++)
        cg_shadow_store((uint8_t *)to + i, 1, byte_label);
}
