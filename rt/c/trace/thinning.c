#include "thinning.h"

#include "hooks.h"
#include "kernel.h"
#include "trace.h"

enum {
    /* A site that runs once in so many steps costs less than those steps do. */
    SPARSE_STEPS = 32,
    /* After a pause, a loop that still goes on gets this fraction of a budget. */
    SAMPLE_SHARE = 16,
    /* A pause lasts so many times as long as the site has been hot. */
    BACK_OFF = 2,
};

static struct cg_thinning *thinning(void) { return (struct cg_thinning *)cg_hot - 1; }

void cg_thinning_begin(uint32_t budget, uint32_t from, uint32_t budget_from) {
    struct cg_thinning *t = thinning();
    if (t->budget)
        cg_fill(t->sites, 0, sizeof t->sites);
    t->budget = budget;
    t->from = budget_from ? from : UINT32_MAX;
    t->budget_from = budget_from;
}

void cg_thinning_count(const uint8_t *program) {
    struct cg_thinning *t = thinning();
    if (!t->budget)
        return;
    struct cg_site *site = &t->sites[((uintptr_t)program & CG_SITE_MASK) / sizeof *site];
    uint32_t now = cg_trace.header->path_length, budget = now < t->from ? t->budget : t->budget_from;
    bool has_rested = site->until && now - site->until >= SPARSE_STEPS;
    if (site->program != program || has_rested || (site->since < t->from && now >= t->from))
        *site = (struct cg_site){program, 0, budget, now};
    bool is_sample = site->until != 0;
    if (is_sample)
        site->until = now; /* no pause, but it tells when the site last ran */
    if (--site->left)
        return;
    if (!is_sample && (now - site->since) / SPARSE_STEPS >= budget) {
        site->left = budget;
        site->since = now;
        return;
    }
    uint32_t until = now + 1 + BACK_OFF * (now - site->since);
    site->until = now < t->from && t->from < until ? t->from : until;
    site->left = budget / SAMPLE_SHARE + 1;
    cg_append_event((struct cg_event){.kind = CG_EVENT_LOSS, .detail = CG_LOSS_THINNED, .value = site->until});
}
