/* Shadow memory: a two-level table of pages of cells, and the filter that full bodies test inline. */
#include <stdatomic.h>
#include <string.h>

#include "hooks_internal.h"
#include "reserve.h"

#define PAGE_BITS 12
#define PAGE_BYTES ((size_t)1 << PAGE_BITS)
#define REGION_BITS 30
#define NUM_REGIONS ((size_t)1 << (47 - REGION_BITS))
#define PAGES_PER_REGION ((size_t)1 << (REGION_BITS - PAGE_BITS))
#define MAX_PAGES 12288

struct page {
    uintptr_t base;
    uint32_t low, high; /* no cell outside this range has been labelled */
    struct cg_cell cells[PAGE_BYTES];
};

typedef _Atomic(struct page *) page_slot;

static struct tables {
    atomic_uint num_pages;
    _Atomic(page_slot *) regions[NUM_REGIONS];
    struct page pages[MAX_PAGES];
} *tables;

bool cg_shadow_init(void) {
    if (!cg_images_init())
        return false;
    tables = cg_reserve(sizeof *tables);
    return tables != NULL;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static size_t larger(size_t a, size_t b) { return a > b ? a : b; }
static size_t offset_of(uintptr_t address) { return address & (PAGE_BYTES - 1); }
static size_t rest_of_page(uintptr_t address) { return PAGE_BYTES - offset_of(address); }
static uint8_t *filter_of(uintptr_t address) { return &cg_hot->filter[(uint32_t)address]; }
static bool in_use(void) { return tables && tables->num_pages; }

static page_slot *find_slot(uintptr_t address) {
    if (address >> REGION_BITS >= NUM_REGIONS)
        return NULL;
    page_slot *region = tables->regions[address >> REGION_BITS];
    return region ? &region[(address >> PAGE_BITS) % PAGES_PER_REGION] : NULL;
}

static struct page *find_page(uintptr_t address) {
    page_slot *slot = find_slot(address);
    return slot ? *slot : NULL;
}

/* Of two threads that add the same region or page, one wastes its copy. */
static struct page *add_page(uintptr_t address) {
    if (address >> REGION_BITS >= NUM_REGIONS)
        return NULL;
    if (!find_slot(address)) {
        page_slot *none = NULL, *region = cg_reserve(PAGES_PER_REGION * sizeof *region);
        if (!region)
            return NULL;
        atomic_compare_exchange_strong(&tables->regions[address >> REGION_BITS], &none, region);
    }
    unsigned number = tables->num_pages < MAX_PAGES ? tables->num_pages++ : MAX_PAGES;
    if (number >= MAX_PAGES) {
        cg_trace.header->flags |= CG_TRACE_CUT;
        return NULL;
    }
    struct page *none = NULL, *page = &tables->pages[number];
    page->base = address - offset_of(address);
    page->low = PAGE_BYTES;
    return atomic_compare_exchange_strong(find_slot(address), &none, page) ? page : none;
}

void cg_shadow_reset(void) {
    if (!tables)
        return;
    for (size_t i = 0; i < smaller(tables->num_pages, MAX_PAGES); i++) {
        struct page *page = &tables->pages[i];
        if (page->low < page->high) {
            memset(page->cells + page->low, 0, (page->high - page->low) * sizeof *page->cells);
            memset(filter_of(page->base + page->low), 0, page->high - page->low);
        }
        page->high = 0;
        page_slot *slot = find_slot(page->base);
        if (slot)
            atomic_store_explicit(slot, NULL, memory_order_relaxed);
    }
    tables->num_pages = 0;
    cg_images_reset();
}

/* A cell has 32 bits for a place: 25 hold any offset that is labelled, and the rest any part's number. */
enum { OFFSET_BITS = 25 };

static uint32_t pack_place(uint64_t place) { return place >> CG_PART_SHIFT << OFFSET_BITS | (uint32_t)place; }

static uint64_t unpack_place(uint32_t packed) {
    return (uint64_t)(packed >> OFFSET_BITS) << CG_PART_SHIFT | (packed & ((1u << OFFSET_BITS) - 1));
}

static void widen(struct page *page, size_t offset, size_t size) {
    page->low = smaller(page->low, offset);
    page->high = larger(page->high, offset + size);
}

static void set_cells(struct page *page, size_t offset, const struct cg_cell *restrict cells, size_t size) {
    struct cg_cell *restrict old = page->cells + offset;
    uint8_t *restrict filter = filter_of(page->base + offset);
    cg_label any = 0;
    for (size_t i = 0; i < size; i++) {
        filter[i] += (cells[i].label != 0) - (old[i].label != 0);
        old[i] = cells[i];
        any |= cells[i].label;
    }
    if (any)
        widen(page, offset, size);
}

static void clear_cells(struct page *page, size_t offset, size_t size) {
    struct cg_cell *restrict cells = page->cells + offset;
    uint8_t *restrict filter = filter_of(page->base + offset);
    for (size_t i = 0; i < size; i++) {
        filter[i] -= cells[i].label != 0;
        cells[i].label = 0;
    }
}

void cg_shadow_keep(cg_keeper *keep) {
    keep(&tables->num_pages, sizeof tables->num_pages);
    for (const struct page *page = tables->pages; page < tables->pages + smaller(tables->num_pages, MAX_PAGES); page++) {
        keep(page, offsetof(struct page, cells));
        keep(find_slot(page->base), sizeof(page_slot));
        if (page->low < page->high) {
            keep(page->cells + page->low, (page->high - page->low) * sizeof *page->cells);
            keep(filter_of(page->base + page->low), page->high - page->low);
        }
    }
    cg_images_keep(keep);
}

static struct cg_object awaited;

void cg_shadow_await(const void *address, size_t size) {
    for (size_t i = 0; i < awaited.size; i++)
        --*filter_of(awaited.base + i);
    awaited = (struct cg_object){(uintptr_t)address, size};
    for (size_t i = 0; i < awaited.size; i++)
        ++*filter_of(awaited.base + i);
}

static inline void touch_if_awaited(const void *address) {
    if (__builtin_expect((uintptr_t)address - awaited.base < awaited.size, 0))
        __asm__ volatile("testb $0, %0" : : "m"(*(const char *)address) : "memory", "cc");
}

static bool any_labelled(const struct cg_cell *cells, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (cells[i].label)
            return true;
    return false;
}

void cg_shadow_write(uintptr_t address, const struct cg_cell *cells, size_t size) {
    for (size_t n; tables && size; address += n, cells += n, size -= n) {
        n = smaller(size, rest_of_page(address));
        struct page *page = find_page(address);
        if (!page && any_labelled(cells, n))
            page = add_page(address);
        if (page)
            set_cells(page, offset_of(address), cells, n);
    }
}

/* Copies cells out as they are, and reports whether any is labelled. */
static bool gather(struct cg_cell *cells, uintptr_t address, size_t size) {
    cg_label any = 0;
    for (size_t n; size; address += n, cells += n, size -= n) {
        n = smaller(size, rest_of_page(address));
        const struct page *page = find_page(address);
        for (size_t i = 0; i < n; i++) {
            cells[i] = page ? page->cells[offset_of(address) + i] : (struct cg_cell){0};
            any |= cells[i].label;
        }
    }
    return any != 0;
}

/* Outside code changed byte i. The other bytes of that value may have been rewritten unchanged. */
static void drop_value(struct cg_cell *cells, size_t size, size_t i) {
    cg_label label = cells[i].label;
    size_t first = i - smaller(i, cells[i].index);
    for (size_t j = first; j < smaller(size, first + CG_MAX_SCALAR_SIZE); j++)
        if (cells[j].label == label)
            cells[j].label = 0;
    cg_loss(CG_LOSS_OVERWRITTEN, label);
}

bool cg_shadow_read(struct cg_cell *cells, const void *address, size_t size) {
    touch_if_awaited(address);
    if (!in_use() || !gather(cells, (uintptr_t)address, size))
        return false;
    const uint8_t *bytes = address;
    bool changed = false;
    for (struct cg_cell *cell = cells; cell < cells + size; cell++) {
        if (cell->label && cell->is_input) {
            uint64_t place = unpack_place(cell->label - 1);
            *cell = (struct cg_cell){.label = cg_record(CG_INPUT_BYTE, 8, 0, 0, 0, place, cell->byte), .byte = cell->byte};
            changed = true;
        }
    }
    for (size_t i = 0; i < size; i++) {
        if (cells[i].label && (cells[i].byte != bytes[i] || !cg_trace.labelling)) {
            drop_value(cells, size, i);
            changed = true;
        }
    }
    if (!changed)
        return true;
    cg_shadow_write((uintptr_t)address, cells, size);
    return any_labelled(cells, size);
}

static cg_bits read_bits(const void *address, size_t size) {
    cg_bits bits = 0;
    while (size--)
        bits = bits << 8 | ((const uint8_t *)address)[size];
    return bits;
}

cg_label cg_shadow_load_scalar(const void *address, unsigned width) {
    struct cg_cell cells[CG_MAX_SCALAR_SIZE];
    size_t size = cg_size_of_width(width);
    return cg_shadow_read(cells, address, size) ? cg_join(cells, read_bits(address, size), width) : 0;
}

cg_label cg_shadow_load(const void *address, size_t size) {
    return size <= CG_MAX_SCALAR_SIZE ? cg_shadow_load_scalar(address, 8 * size) : 0;
}

void cg_shadow_store(void *address, size_t size, cg_label label) {
    if (!label || size > CG_MAX_SCALAR_SIZE) {
        cg_shadow_clear(address, size);
        return;
    }
    struct cg_cell cells[CG_MAX_SCALAR_SIZE];
    cg_split(cells, (struct cg_scalar){read_bits(address, size), label, 8 * size});
    cg_shadow_write((uintptr_t)address, cells, size);
}

/* Finds the first labelled byte in [address, end), or returns end. */
static uintptr_t next_labelled(uintptr_t address, uintptr_t end) {
    while (address < end && address >> REGION_BITS < NUM_REGIONS) {
        page_slot *slot = find_slot(address);
        if (!slot) {
            address = ((address >> REGION_BITS) + 1) << REGION_BITS;
            continue;
        }
        const struct page *page = *slot;
        if (page) {
            uintptr_t stop = smaller(end, page->base + page->high);
            for (uintptr_t at = larger(address, page->base + page->low); at < stop; at++)
                if (page->cells[offset_of(at)].label)
                    return at;
        }
        address += rest_of_page(address);
    }
    return end;
}

static uintptr_t end_of(const void *address, size_t size) {
    return (uintptr_t)address + smaller(size, UINTPTR_MAX - (uintptr_t)address);
}

bool cg_shadow_any(const void *address, size_t size) {
    uintptr_t end = end_of(address, size);
    touch_if_awaited(address);
    return in_use() && next_labelled((uintptr_t)address, end) < end;
}

void cg_shadow_clear(void *address, size_t size) {
    if (!in_use())
        return;
    uintptr_t at = (uintptr_t)address, end = end_of(address, size);
    while ((at = next_labelled(at, end)) < end) {
        struct page *page = find_page(at);
        size_t n = smaller(end, page->base + page->high) - at;
        clear_cells(page, offset_of(at), n);
        at += n;
    }
}

/* As words, cells are written many at a time. */
typedef uint64_t cell_word __attribute__((may_alias));

static void fill_with_input(cell_word *restrict cells, uint8_t *restrict filter, const uint8_t *bytes, size_t size, uint32_t offset) {
    uint64_t first = offset + 1 + (1ull << 8 * offsetof(struct cg_cell, is_input));
    for (size_t i = 0; i < size; i++)
        cells[i] = first + i + ((uint64_t)bytes[i] << 8 * offsetof(struct cg_cell, byte));
    for (size_t i = 0; i < size; i++)
        filter[i]++;
}

void cg_shadow_store_input(void *address, size_t size, uint64_t place) {
    uint32_t offset = pack_place(place);
    cg_shadow_clear(address, size);
    uintptr_t at = (uintptr_t)address;
    for (size_t n; tables && size; at += n, offset += n, size -= n) {
        n = smaller(size, rest_of_page(at));
        struct page *page = find_page(at);
        if (!page && !(page = add_page(at)))
            return;
        widen(page, offset_of(at), n);
        fill_with_input((cell_word *)&page->cells[offset_of(at)], filter_of(at), (const uint8_t *)at, n, offset);
    }
}

void cg_shadow_copy(void *to, const void *from, size_t size) {
    if (!cg_shadow_any(from, size)) {
        cg_shadow_clear(to, size);
        return;
    }
    enum { CHUNK = 64 };
    struct cg_cell cells[CHUNK];
    bool backward = (uintptr_t)to > (uintptr_t)from;
    for (size_t done = 0, n; done < size; done += n) {
        n = smaller(size - done, CHUNK);
        size_t offset = backward ? size - done - n : done;
        gather(cells, (uintptr_t)from + offset, n);
        cg_shadow_write((uintptr_t)to + offset, cells, n);
    }
}
