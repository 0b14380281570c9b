#include "puzzle.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

static char text[256];

static char *slurp(void) {
    text[fread(text, 1, sizeof text - 1, stdin)] = 0;
    return text;
}

static char *line(void) { return fgets(text, sizeof text, stdin); }

/* Reading. */

PUZZLE(read_grows, "") {
    uint32_t word[40];
    return read(open(path, O_RDONLY), word, sizeof word) == sizeof word && word[39] == 0xfeedface;
}

PUZZLE(read_falls_short, "AAAAAAAA") { return read(open(path, O_RDONLY), text, 8) == 5; }

PUZZLE(unchecked_read, "hi") {
    char buffer[32] = {0};
    return read(open(path, O_RDONLY), buffer, 31) >= 0 && !memcmp(buffer, "hello, world", 12);
}

PUZZLE(pread_and_dup, "AAAAAAAAAAAA") {
    uint32_t word;
    return pread(dup(open(path, O_RDONLY)), &word, 4, 7) == 4 && ntohl(word) == 0x01020304;
}

PUZZLE(readv, "AAAA") {
    uint16_t a;
    uint64_t b;
    struct iovec parts[] = {{&a, 2}, {&b, 8}};
    return readv(open(path, O_RDONLY), parts, 2) == 10 && a == 7 && b == 1ull << 60;
}

PUZZLE(fstat_size, "A") {
    struct stat status;
    return !fstat(open(path, O_RDONLY), &status) && status.st_size == 321;
}

PUZZLE(lseek_size, "A") { return lseek(open(path, O_RDONLY), 0, SEEK_END) == 99; }

PUZZLE(ftell_size, "A") { return !fseek(stdin, 0, SEEK_END) && ftell(stdin) == 50; }

PUZZLE(mmap, "") {
    struct stat status;
    int fd = open(path, O_RDONLY);
    fstat(fd, &status);
    const char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    return bytes != MAP_FAILED && status.st_size > 9 && bytes[9] == 'm';
}

PUZZLE(seek_from_end, "A") { return !fseek(stdin, -4, SEEK_END) && getchar() == 'x'; }

PUZZLE(getc_forms, "") { return getc_unlocked(stdin) == 'a' && fgetc(stdin) == 'b' && getchar() == 0xfe; }

PUZZLE(ungetc, "AAAA") {
    ungetc(getchar() + 1, stdin);
    return getchar() == 'q' && getchar() == 'r';
}

PUZZLE(beyond_the_first_buffer, "") {
    for (int i = 0; i < 3; i++)
        if (fread(text, 200, 1, stdin) != 1 || fseek(stdin, 2000, SEEK_CUR))
            return false;
    return text[199] == '!';
}

PUZZLE(feof, "AAAAAAAA") { return fread(text, 1, 6, stdin) && feof(stdin); }

PUZZLE(other_file_is_concrete, "AAAA") {
    char byte;
    FILE *zeros = fopen("/dev/zero", "r");
    return fread(text, 1, 4, stdin) && fread(text, 1, 2, zeros) && fread(&byte, 1, 1, zeros) && !text[0] && text[3] == 9;
}

/* Lines. */

PUZZLE(line_length, "ab\nend\n") { return line() && strlen(text) == 40 && line() && !strcmp(text, "end\n"); }

PUZZLE(longer_keyword, "a\nb\n") {
    if (!line())
        return false;
    text[strcspn(text, "\n")] = 0;
    return !strcmp(text, "a rather long keyword") && line() && text[0] == 'z';
}

PUZZLE(shorter_keyword, "a_long_word 1\n") {
    char word[16];
    int n;
    return line() && sscanf(text, "%15s %d", word, &n) == 2 && !strcmp(word, "go") && n == 5;
}

PUZZLE(second_line, "") { return line() && line() && !strncmp(text, "second", 6); }

PUZZLE(getline, "x\n") {
    char *buffer = NULL;
    size_t capacity = 0;
    bool solved = getline(&buffer, &capacity, stdin) == 300 && buffer[290] == '#';
    free(buffer);
    return solved;
}

PUZZLE(strtok, "a\n") {
    char *verb = line() ? strtok(text, " \n") : NULL, *object = verb ? strtok(NULL, " \n") : NULL;
    return object && !strcmp(verb, "delete") && atoi(object) == 31337;
}

PUZZLE(strsep, "a\n") {
    char *rest = line(), *key = strsep(&rest, "=");
    return rest && !strcmp(key, "port") && rest[0] == '8';
}

/* Numbers. */

PUZZLE(scanf_from_nothing, "") {
    int a;
    long b;
    unsigned short c;
    return scanf("%d %ld,%hx", &a, &b, &c) == 3 && a == -5 && b == 1l << 40 && c == 0xbeef;
}

PUZZLE(scanf_in_a_loop, "1\n") {
    int sum = 0, count = 0;
    for (int n; count < 3 && scanf("%d", &n) == 1; count++)
        sum += n * (count + 1);
    return count == 3 && sum == 6000;
}

PUZZLE(scanf_fails, "12") {
    int n;
    return scanf("%d", &n) == 0;
}

PUZZLE(sscanf_request, "hello\n") {
    char where[32], kind;
    int minor;
    return line() && sscanf(text, "GET %31s HTTP/1.%d %c", where, &minor, &kind) == 3 &&
           !strcmp(where, "/index.html") && minor == 12 && kind == 'k';
}

PUZZLE(sscanf_set_and_widths, "a:0101\n") {
    char key[8];
    int month, day;
    return line() && sscanf(text, "%7[a-z]:%2d%2d", key, &month, &day) == 3 && key[0] == 'd' && month == 9 && day == 30;
}

PUZZLE(strtol_without_digits, "\n") {
    char *end;
    long a = strtol(slurp(), &end, 0);
    return end != text && a == 123456 && strtoul(end, NULL, 16) == 0xabc;
}

PUZZLE(strtod, "1\n") {
    double value = atof(slurp());
    return value > 1234.5 && value < 1234.75;
}

PUZZLE(gathered_digits, "1_1_1") {
    slurp();
    return atoi((char[]){text[0], text[2], text[4], 0}) == 472;
}

PUZZLE(errno_is_kept, "99999999999999999999 A") {
    errno = 0;
    strtol(slurp(), NULL, 10);
    return strlen(text) == 22 && errno == ERANGE && text[21] == 'B';
}

PUZZLE(arithmetic, "AAAAAAAA") {
    int32_t n[2];
    return fread(n, 4, 2, stdin) == 2 && n[0] < 0 && abs(n[0]) == 70000 && sqrt((uint8_t)n[1]) == 12;
}

/* Strings. */

PUZZLE(strlen, "AAAAAAAAAAAAAAAA") { return fread(text, 16, 1, stdin) && strlen(text) == 5 && strnlen(text + 6, 8) == 3; }

PUZZLE(searches, "AAAAAAAAAAAAAAAA") {
    slurp();
    return memchr(text, '/', 16) == text + 3 && strrchr(text, '.') == text + 12 && strpbrk(text, "<>") == text + 7;
}

PUZZLE(spans, "AAAAAAAAAAAAAAAA") { return strspn(slurp(), "0123456789") == 4 && strcspn(text, ";,") == 9; }

PUZZLE(labelled_needle, "A") {
    const char *operators = "+-*/", *found = strchr(operators, getchar());
    return found && found - operators == 2;
}

PUZZLE(strstr, "AAAAAAAAAAAAAAAA") { return strstr(slurp(), "needle") == text + 5; }

PUZZLE(strstr_in_a_short_line, "a\n") { return line() && strcasestr(text, "Haystack"); }

PUZZLE(ordering, "mmmm") { return strcmp(slurp(), "abd") < 0 && memcmp(text, "abb", 3) > 0; }

PUZZLE(both_sides_labelled, "abcdefgh") { return fread(text, 8, 1, stdin) && !strncmp(text, text + 4, 4) && text[1]; }

PUZZLE(any_case, "AAAAAAAA") { return !strncasecmp(slurp(), "Zip-9", 5) && text[0] == 'z' && text[1] == 'I'; }

PUZZLE(copies, "AAAAAAAA") {
    char a[32], b[32] = "x", *copy = strndup(slurp(), 6);
    strncpy(a, copy, sizeof a - 1);
    free(copy);
    strncat(b, a + 1, 4);
    stpcpy(a, b);
    return !strcmp(a, "xwxyz");
}

PUZZLE(printing, "AAAA") {
    char joined[32];
    slurp();
    snprintf(joined, sizeof joined, "%d-%.2s-%c", 42, text, text[3]);
    return !strcmp(joined, "42-ok-!");
}

PUZZLE(ctype_functions, "AAAA") {
    slurp();
    return (isdigit)(text[0]) && (ispunct)(text[1]) && (tolower)(text[2]) == 'q' && (toupper)(text[3]) == '7';
}

/* Memory. */

static int by_value(const void *a, const void *b) { return *(const uint8_t *)a - *(const uint8_t *)b; }

PUZZLE(qsort, "\x30\x20\x10") {
    if (fread(text, 3, 1, stdin) != 1)
        return false;
    qsort(text, 3, 1, by_value);
    return text[0] == 0x11 && text[2] == 0x77;
}

PUZZLE(table_of_structs, "\x00") {
    static const struct entry {
        int code;
        short weight;
        const char *name;
    } entries[] = {{1, 10, "one"}, {2, 20, "two"}, {3, 30, "three"}, {4, 40, "four"}, {5, 50, "five"}};
    unsigned index = getchar();
    if (index >= 5)
        return false;
    struct entry entry = entries[index];
    return entry.weight == 40 && entries[index].code == 4;
}

PUZZLE(table_on_the_heap, "AA") {
    uint16_t *squares = malloc(1024 * sizeof *squares), index;
    for (int i = 0; i < 1024; i++)
        squares[i] = i * i;
    bool solved = fread(&index, 2, 1, stdin) && squares[index & 1023] == (uint16_t)(777 * 777);
    free(squares);
    return solved;
}

PUZZLE(table_that_changes, "\x00\x00") {
    uint8_t table[4] = {1, 2, 3, 4};
    if (table[getchar() & 3] != 3)
        return false;
    table[1] = 9;
    return table[getchar() & 3] == 9;
}

static void *check_in_thread(void *bytes) { return memcmp(bytes, "spun", 4) ? NULL : bytes; }

PUZZLE(thread, "AAAA") {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, check_in_thread, slurp());
    pthread_join(thread, &result);
    return result;
}

/* Detours. */

static bool is_magic(FILE *stream) { return getc(stream) == 'M' && fgets(text, sizeof text, stream) && !strcmp(text, "agic\n"); }

PUZZLE(through_tmpfile, "AAAAAAA") {
    char bytes[64];
    FILE *file = tmpfile();
    fputs("header", file);
    fwrite(bytes, 1, read(0, bytes, sizeof bytes), file);
    return fseek(file, 6, SEEK_SET) == 0 && is_magic(file);
}

PUZZLE(through_fmemopen, "AAAAAAAAA") {
    char bytes[64];
    ssize_t size = read(0, bytes, sizeof bytes);
    return size > 2 && is_magic(fmemopen(bytes + 2, size - 2, "r"));
}

PUZZLE(through_memstream, "AAAAAAA") {
    char *buffer;
    size_t size;
    FILE *file = open_memstream(&buffer, &size);
    fprintf(file, "%d:", 42);
    for (int i = 0; i < 4; i++)
        fputc(getchar(), file);
    return fclose(file) == 0 && !strcmp(buffer, "42:word");
}

PUZZLE(through_pipe_from_child, "AAAAAAA") {
    int ends[2];
    uint32_t word;
    if (pipe(ends) == 0 && fork() == 0)
        _exit(write(ends[1], slurp(), 6) != 6);
    return read(ends[0], &word, 2) == 2 && read(ends[0], &word, 4) == 4 && word == 0x21524548;
}

/* Patterns and wide strings. */

PUZZLE(glob, "AAAAAAAAAA") { return fnmatch("img[0-9]?.[!a-z]*g", slurp(), 0) == 0; }

PUZZLE(basic_regex, "AAAAAAAAAA") {
    regex_t compiled;
    return regcomp(&compiled, "^\\(ab\\)\\{2\\}x*[[:digit:]]\\.c$", 0) == 0 && regexec(&compiled, slurp(), 0, NULL, 0) == 0;
}

PUZZLE(extended_regex, "AAAAAAAAAA") {
    regex_t compiled;
    return regcomp(&compiled, "^(GET|PUT) /[^/ ]+(\\?q)?$", REG_EXTENDED) == 0 && regexec(&compiled, slurp(), 0, NULL, 0) == 0;
}

PUZZLE(widened, "AAAAAA") {
    wchar_t wide[16], copy[16];
    return mbstowcs(wide, slurp(), 15) < 15 && !wcsncmp(wcscpy(copy, wide), L"Wide", 4);
}

PUZZLE(long_double_order, "AAAAAAAAAA") {
    long double x = 0;
    return fread(&x, 10, 1, stdin) == 1 && x < -1e-4000L && !(x <= -2e-4000L);
}
