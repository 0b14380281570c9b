/* Does to files what its input says, and exits with zero if all of that works. Block 1 is where a run may stop. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "by_hand.h"

#define HAS(word) strstr(deed, word)

static int create(int folder, const char *name) { return openat(folder, name, O_CREAT | O_EXCL | O_WRONLY, 0600) < 0; }

static int plant_tree(void) {
    if (mkdir("draft", 0700) || mkdir("draft/inner", 0700))
        return 1;
    return create(open("draft/inner", O_RDONLY), "leaf") || symlink("../own", "draft/link") || rename("draft", "tree");
}

static int clock_is_late(void) {
    struct rusage usage;
    struct tms ticks;
    clock_t start = clock();
    while (clock() - start < CLOCKS_PER_SEC / 500)
        continue;
    getrusage(RUSAGE_SELF, &usage);
    times(&ticks);
    return start > CLOCKS_PER_SEC / 50 || usage.ru_utime.tv_usec + usage.ru_stime.tv_usec > 20000 || ticks.tms_utime + ticks.tms_stime > 2;
}

int main(int argc, char **argv) {
    char deed[64] = "", name[4096] = "workXXXXXX";
    int failed = 0, own = -1;
    fread(deed, 1, sizeof deed - 1, argc > 1 ? fopen(argv[1], "r") : stdin);
    if (HAS("lock") && !HAS("clock")) failed = create(AT_FDCWD, "lock");
    if (HAS("temporary")) failed = mkstemp(name) < 0;
    if (HAS("tree")) failed = plant_tree();
    if (HAS("socket")) failed = bind(socket(AF_UNIX, SOCK_STREAM, 0), &(struct sockaddr_un){AF_UNIX, "lock"}, sizeof(struct sockaddr_un));
    if (HAS("child")) failed = system("mkdir lock") != 0;
    if (HAS("beside")) failed = create(AT_FDCWD, strcat(strcpy(name, argv[1]), ".out"));
    if (HAS("consume")) failed = rename(argv[1], strcat(strcpy(name, argv[1]), ".done"));
    if (HAS("move")) failed = rename("own", "moved");
    if (HAS("relink")) failed = link("own", "moved") || unlink("own");
    if (HAS("append")) failed = !fopen("own", "a");
    if (HAS("mark")) failed = pwrite(own = open("own", O_WRONLY), "!", 1, 0) != 1;
    if (HAS("clock")) failed = clock_is_late();
    if (failed) return 1;

    if (HAS("stop")) enter(1);
    if (HAS("crash")) abort();
    if (HAS("nap")) usleep(1000);
    while (HAS("hang")) continue;
    if (own >= 0) pwrite(own, "p", 1, 0);
    return 0;
}
