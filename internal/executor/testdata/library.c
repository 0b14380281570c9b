#define HASH 2
#include "by_hand.h"

int from_library(void) {
    static int calls;
    enter(0);
    return 20 + calls++;
}
