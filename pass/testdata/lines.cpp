// Run without arguments. A line marked "runs" must set a probe, one marked "skipped" must have a
// probe and not set it, and one marked "never" must not set any.
#include <stdlib.h>

static volatile int sink;

struct Guard { ~Guard() { sink = 1; } };

static int status(int x) { // runs
    if (x)
        return -1; // runs
    return 0; } // skipped

static void early(int x) {
    if (x)
        return; // runs
    sink = 2; } // skipped

static int same(int x) {
    return x; // runs
}

static void jumps(int yes, int no) {
    int copy;
    copy = yes; // runs
    for (;;) {
        if (no)
            continue; // skipped
        if (copy)
            break; // runs
    }
    if (yes)
        goto out; // runs
    copy = 3; // skipped
out:
    switch (yes) {
    case 0: sink = 0;
        break; // skipped
    default:
        break; // runs
    }
    for (int i = 0; i < 2; i++) { if (no)
        break; } // skipped
}

static void merges(int yes, int no) {
    if (yes) {
        sink = 1;
    } else if (sink) { // skipped
        sink = 2;
    }
    if (yes)
        for (int i = 0; i < no; i++)
            sink++; // skipped
    if (yes)
        while (no)
            break; // skipped
    for (int i = 0; i < 2; i++)
        if (yes) {
            sink = 1;
        } else break; // skipped
    if (no
        && sink) // skipped
        sink = 3;
    sink = yes
           || sink; // skipped
    sink = no ?
           sink : // skipped
           yes + 1; // runs
    for (Guard guard; no;)
        sink = 4; // skipped
    for (int i = 0; i < no; i++) {
        Guard guard;
    } // never
}

static void fail() { throw 1; }

static void exceptions() {
    try {
        Guard guard;
        fail(); // runs
        sink = 5; // skipped
    } catch (char letter) { sink = letter; // skipped
    } catch (int) {
        sink = 6; // runs
    }
}

static void leave(int x) {
    if (x)
        exit(7);
}

int main(int argc, char **) {
    int yes = argc, no = argc - 1;
    early(same(status(yes)));
    jumps(yes, no);
    merges(yes, no);
    exceptions();
    leave(yes); // runs
    sink = 7; // skipped
}
