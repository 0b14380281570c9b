/* An input names a deed. "check" exits with zero only in a process that no earlier deed has marked. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "by_hand.h"

enum { START, CHECK, CONSTRUCTOR, DESTRUCTOR, HANDLER, THREAD, LOOP, FIRST_DIGIT = 10 };

#define FIXED_ADDRESS ((void *)0x200000000000)

static const char *input_path;
static int initialised = 7;
static __thread int per_thread;
static char big[32 << 20];
static void *volatile sink;

__attribute__((constructor)) static void construct(void) { enter(CONSTRUCTOR); }
__attribute__((destructor)) static void destruct(void) { enter(DESTRUCTOR); }

static int is_zero(const volatile char *memory, size_t size) {
    for (size_t i = 0; i < size; i += 64)
        if (memory[i])
            return 0;
    return 1;
}

size_t __sanitizer_get_heap_size(void) __attribute__((weak));

static int small_blocks_map_memory(void) {
    size_t mapped = __sanitizer_get_heap_size();
    for (size_t size = 16; size <= 1024; size += 16)
        free(sink = malloc(size));
    return __sanitizer_get_heap_size() != mapped;
}

#define REQUIRE(condition) \
    if (!(condition))      \
    return __LINE__

static int check(void) {
    enter(CHECK);
    sigset_t blocked;
    struct sigaction action;
    struct stat status;
    struct rlimit limit;
    char folder[4096];
    REQUIRE(initialised == 7 && per_thread == 0 && !big[0] && !big[sizeof big / 2] && !big[sizeof big - 1]);
    REQUIRE(rand() == 1804289383 && !getenv("MARK") && !strcmp(setlocale(LC_ALL, NULL), "C"));
    REQUIRE(is_zero(sink = calloc(1, 2 << 20), 2 << 20));
    REQUIRE(dup(0) == 3 && fcntl(700, F_GETFD) < 0 && fstat(1, &status) == 0 && fstat(2, &status) == 0);
    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGUSR1));
    REQUIRE(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == SIG_DFL && alarm(0) == 0);
    REQUIRE(getcwd(folder, sizeof folder) && strcmp(folder, "/"));
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != 12345);
    REQUIRE(msync(FIXED_ADDRESS, 1, MS_ASYNC) != 0);
    REQUIRE(_MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST);
    return 0;
}

static void mark_memory(void) {
    initialised = per_thread = big[0] = big[sizeof big / 2] = big[sizeof big - 1] = 1;
    for (int i = 0; i < 40; i++)
        memset(sink = malloc(100 << 10), 1, 100 << 10);
    srand(2);
    setenv("MARK", "1", 1);
    setlocale(LC_ALL, "C.UTF-8");
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
}

static void on_signal(int signal) {
    enter(HANDLER);
    _exit(signal);
}

static void mark_signals(void) {
    sigset_t all;
    sigfillset(&all);
    signal(SIGUSR1, on_signal);
    sigprocmask(SIG_BLOCK, &all, NULL);
    alarm(100);
}

static void leak(void) {
    open("/dev/null", O_RDONLY);
    dup2(0, 700);
    *(char *)mmap(FIXED_ADDRESS, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    ((char *)(sink = realloc(malloc(100 << 20), 200 << 20)))[0] = 1;
}

static int recurse(volatile char *outer) {
    volatile char frame[256] = {*outer};
    return *outer == 99 ? 0 : recurse(frame) + frame[1];
}

static void *in_thread(void *unused) {
    enter(THREAD);
    return unused;
}

static void use_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
}

static void leave_children(void) {
    int ready[2];
    char byte;
    pipe(ready);
    if (fork() == 0) {
        if (fork() == 0)
            setsid();
        write(ready[1], "", 1);
        pause();
    }
    read(ready[0], &byte, 1);
    read(ready[0], &byte, 1);
}

static void scribble(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512], *start, *end, rights[5];
    while (fgets(line, sizeof line, maps))
        if (sscanf(line, "%p-%p %4s", (void **)&start, (void **)&end, rights) == 3 && !strcmp(rights, "rw-s"))
            memset(start, 1, end - start < 1 << 20 ? end - start : 1 << 20);
}

static void rewrite_input(void) {
    FILE *file = fopen(input_path, "w");
    fputs("a much longer text than any input of the tests", file);
    chmod(input_path, 0);
}

static int use_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    int status = ((int (*)(void))dlsym(library, "from_library"))();
    dlclose(library);
    return status;
}

static int perform(const char *deed) {
    struct timespec now;
    enter(START);
    if (*deed >= '0' && *deed <= '9') {
        for (; *deed; deed++)
            enter(FIRST_DIGIT + *deed % 16);
        return 0;
    }
#define IS(name) (strcmp(deed, name) == 0)
    if (IS("check")) exit(check());
    else if (IS("return")) return 3;
    else if (IS("exit")) exit(4);
    else if (IS("_exit")) _exit(5);
    else if (IS("quick_exit")) quick_exit(6);
    else if (IS("abort")) abort();
    else if (IS("segv")) *(volatile int *)sink = 1;
    else if (IS("overflow")) ((volatile char *)(sink = malloc(8)))[8] = 1;
    else if (IS("blocks")) for (size_t size = 1; size < 8 << 20; size *= 3) free(memset(sink = malloc(size), 1, size)), sink = 0;
    else if (IS("small_blocks")) return small_blocks_map_memory();
    else if (IS("terminate")) raise(SIGTERM);
    else if (IS("catch")) signal(SIGSEGV, on_signal), *(volatile int *)sink = 1;
    else if (IS("recurse")) return recurse(big);
    else if (IS("memory")) mark_memory();
    else if (IS("signals")) mark_signals();
    else if (IS("leak")) leak();
    else if (IS("loop")) for (enter(LOOP);;) sink = 0;
    else if (IS("nap")) return usleep(25000);
    else if (IS("sleep")) sleep(1000);
    else if (IS("stop")) raise(SIGSTOP);
    else if (IS("flood")) for (;;) fputs("flood, flood, flood\n", stdout), fputs("flood, flood, flood\n", stderr);
    else if (IS("chatter")) for (int i = 0; i <= 100000; i++) fprintf(stderr, "line %d\n", i);
    else if (IS("allocate")) for (;;) memset(sink = malloc(1 << 20), 1, 1 << 20);
    else if (IS("close")) for (int fd = 0; fd < 1024; fd++) close(fd);
    else if (IS("close_range")) syscall(SYS_close_range, 0, ~0u, 0);
    else if (IS("write_all")) for (int fd = 3; fd < 1024; fd++) write(fd, "nonsense", 8);
    else if (IS("children")) leave_children();
    else if (IS("children_and_sleep")) leave_children(), sleep(1000);
    else if (IS("child_and_sleep")) fork(), sleep(1000);
    else if (IS("thread")) use_thread();
    else if (IS("exec")) execl("/bin/sh", "sh", "-c", "exit 9", NULL);
    else if (IS("chdir")) chdir("/");
    else if (IS("rlimit")) setrlimit(RLIMIT_FSIZE, &(struct rlimit){12345, 12345});
    else if (IS("delete")) unlink(input_path);
    else if (IS("rewrite")) rewrite_input();
    else if (IS("litter")) fclose(fopen("litter", "w"));
    else if (IS("random")) clock_gettime(CLOCK_MONOTONIC, &now), enter(FIRST_DIGIT + now.tv_nsec / 100 % 64);
    else if (IS("scribble")) scribble();
    else if (IS("kill_group")) kill(0, SIGKILL);
    else if (IS("kill_server")) kill(getppid(), SIGKILL), pause();
    else if (IS("stop_server")) kill(getppid(), SIGSTOP);
    else if (IS("address")) return (uintptr_t)&now >> 12 & 0xff;
    else if (IS("extension")) return !strstr(input_path, ".png");
    else if (IS("same_process")) enter(FIRST_DIGIT + (fcntl(255, F_GETFD) >= 0));
    else if (*deed == '/') return use_library(deed);
    else if (*deed) return 100;
    return 0;
}
