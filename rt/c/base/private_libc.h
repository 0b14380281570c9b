/* Included ahead of every file that is neither a model nor part of the harness. A program may define
   any of these names itself, and a sanitizer intercepts them, so the runtime has its own. Assembly
   does the renaming, since it also catches the calls that the compiler makes up. */
#define CG_PRIVATE(name) __asm__(".set " #name ", cg_private_" #name)

CG_PRIVATE(memchr);
CG_PRIVATE(memcmp);
CG_PRIVATE(memcpy);
CG_PRIVATE(memmem);
CG_PRIVATE(memmove);
CG_PRIVATE(memset);
CG_PRIVATE(strchr);
CG_PRIVATE(strcmp);
CG_PRIVATE(strlen);
CG_PRIVATE(strncmp);
CG_PRIVATE(strnlen);
CG_PRIVATE(strtoul);

/* These go on to the C library unless that would run code of the program's. */
CG_PRIVATE(clock_gettime);
CG_PRIVATE(mallopt);
CG_PRIVATE(setlocale);
CG_PRIVATE(setvbuf);
