#include <math.h>

#include "keep.h"

static double scale(float factor, double x) { return factor * x; }

static void test(void) {
    float f = in[0] / 3.0f - (signed char)in[1];
    double d = (in[2] * 256u + in[3]) * 0.37;
    KEEP((int64_t)(f * 100));
    KEEP((unsigned)(d + 1));
    KEEP((int64_t)(d * f + 2.5));
    KEEP(f < d);
    KEEP(!(f >= 3) + (f != d) + (f == 2));
    KEEP((int64_t)scale(-f, d));
    KEEP((int)(float)d);
    KEEP((int)fabs(f));
    KEEP((int)floor(f) + (int)ceil(d) + (int)trunc(f) + (int)round(d) + (int)rint(f));
    KEEP((int)fmin(f, d) + (int)fmaxf(f, 2) + (int)copysign(d, f));
    union { double real; uint64_t bits; } raw = {d};
    KEEP(raw.bits);
    memcpy(&raw, in + 8, 8);
    KEEP(isnan(raw.real));
    KEEP(isfinite(raw.real));
    KEEP(isnormal(raw.real));
}
