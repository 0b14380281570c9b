/* Each commented line compares values that have no label. */
#include "keep.h"

static volatile int three = 3;
static signed char cells[8] = {0, -2, 0, 9};
static char word[] = "plum";

static int cell(int i) { return cells[i]; } // result

static void test(void) {
    int count = 0;
    mix(strnlen((const char *)in, 8)); /* a model is lent labelled memory, and is no outside code */
    for (int i = 0; i < 5; i++)
        if (in[i])
            count++;
    if (count == 20) // counter
        mix(1);
    if (__builtin_expect(!(cells[three - 2] < three), 0)) // negated
        mix(2);
    if (cell(three) == 1)
        mix(3);
    if (three * 0.5 > 2) // float
        mix(4);
    switch (cells[three]) { // switch
    case 1:
        mix(5);
    }
    mix(strcmp(word, "pear") != 0); // texts
}
