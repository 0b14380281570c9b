#include <stdio.h>
#include <stdlib.h>
int price(int count);
void unused(void) { puts("unused"); }
int main(void) {
    unsigned char in[4] = {0};
    if (!fread(in, 1, sizeof in, stdin))
        return 1;
    if (in[0] == 'O' && in[1] == 'K')
        puts("open");
    if (in[0] > 200)
        if (in[0] < 100)
            puts("never");
    if (in[0] == 'W') {
        volatile char *row = malloc(8);
        row[in[1] & 15] = 1;
        free((void *)row);
    }
    if (in[0] == 'P')
        printf("%d\n", price(in[1]));
}
