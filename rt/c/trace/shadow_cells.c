/* Labels taken apart into the cells of their bytes and put together again, and images of cells. */
#include <stdatomic.h>

#include "hooks_internal.h"
#include "reserve.h"

void cg_split(struct cg_cell *cells, struct cg_scalar value) {
    size_t size = cg_size_of_width(value.width);
    if (value.width % 8)
        value.label = cg_unary(CG_ZEXT, 8 * size, value.label, value.bits);
    for (size_t i = 0; i < size; i++, value.bits >>= 8)
        cells[i] = (struct cg_cell){.label = value.label, .index = i, .byte = value.bits};
}

/* How many of the first cells are concrete, or are successive bytes of one label. */
static size_t run_length(const struct cg_cell *cells, size_t size) {
    size_t n = 1;
    while (n < size && cells[n].label == cells->label && (!cells->label || cells[n].index == cells->index + n))
        n++;
    return n;
}

static struct cg_scalar run_value(const struct cg_cell *cells, size_t size, cg_bits bits) {
    struct cg_scalar run = {cg_low_bits(bits, 8 * size), cells->label, 8 * size};
    if (!run.label || (cells->index == 0 && cg_width(run.label) == run.width))
        return run;
    /* A model may have stored a label that is narrower than its bytes. */
    bool inside = 8 * cells->index + run.width <= cg_width(run.label);
    run.label = inside ? cg_extract(run.label, 8 * cells->index, run.width, run.bits) : 0;
    return run;
}

cg_label cg_join(const struct cg_cell *cells, cg_bits bits, unsigned width) {
    size_t size = cg_size_of_width(width), done = run_length(cells, size);
    struct cg_scalar low = run_value(cells, done, bits);
    for (size_t n; done < size; done += n) {
        n = run_length(cells + done, size - done);
        struct cg_scalar halves[] = {run_value(cells + done, n, bits >> 8 * done), low};
        cg_apply(CG_CONCAT, 8 * (done + n), halves);
        low = halves[0];
    }
    if (low.width != width)
        cg_apply(CG_EXTRACT, width, &low);
    return low.label;
}

#define MAX_IMAGE_CELLS (1u << 24)
#define IMAGE_BIT (1u << 31)

/* Each image follows a cell whose label is its size. */
static struct images {
    atomic_uint used;
    struct cg_cell cells[MAX_IMAGE_CELLS];
} *images;

bool cg_images_init(void) {
    images = cg_reserve(sizeof *images);
    return images != NULL;
}

void cg_images_reset(void) { images->used = 0; }

void cg_images_keep(cg_keeper *keep) {
    keep(images, (char *)&images->cells[images->used < MAX_IMAGE_CELLS ? images->used : MAX_IMAGE_CELLS] - (char *)images);
}

struct cg_image cg_image_begin(size_t size) {
    size_t start = MAX_IMAGE_CELLS;
    if (size < MAX_IMAGE_CELLS && images->used < MAX_IMAGE_CELLS)
        start = atomic_fetch_add(&images->used, size + 1);
    if (start + size >= MAX_IMAGE_CELLS) {
        cg_trace.header->flags |= CG_TRACE_CUT;
        return (struct cg_image){0};
    }
    images->cells[start].label = size;
    struct cg_image image = {&images->cells[start + 1], size};
    for (size_t i = 0; i < size; i++)
        image.cells[i].label = 0;
    return image;
}

static cg_label first_label(struct cg_image image) {
    for (size_t i = 0; i < image.size; i++)
        if (image.cells[i].label)
            return image.cells[i].label;
    return 0;
}

cg_label cg_image_end(struct cg_image image) {
    if (!image.cells)
        return 0;
    unsigned start = image.cells - 1 - images->cells, end = start + 1 + image.size;
    if (first_label(image))
        return IMAGE_BIT | start;
    atomic_compare_exchange_strong(&images->used, &end, start);
    return 0;
}

struct cg_image cg_image_find(cg_label label) {
    size_t start = label & ~IMAGE_BIT;
    if (!cg_is_image(label) || start >= images->used)
        return (struct cg_image){0};
    return (struct cg_image){&images->cells[start + 1], images->cells[start].label};
}

struct cg_image cg_image_slice(struct cg_image image, uint64_t offset, size_t size) {
    if (!image.cells || offset > image.size || size > image.size - offset)
        return (struct cg_image){0};
    return (struct cg_image){image.cells + offset, size};
}

cg_label cg_any_record(cg_label label) { return cg_is_image(label) ? first_label(cg_image_find(label)) : label; }
