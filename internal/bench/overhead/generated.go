package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// measureGenerated compiles sources of the shapes that generators write, once each.
func (b *bench) measureGenerated() error {
	fmt.Printf("\ngenerated code\n%-40s %8s %8s\n", "", "compile", "memory")
	for _, shape := range []struct{ name, level, source string }{
		{"one function of 1,000 branches", "-O2", manyBranches(1000)},
		{"100,000 lines of small functions", "-O0", manyFunctions(10_000)},
	} {
		source := b.path("generated.c")
		if err := os.WriteFile(source, []byte(shape.source), 0o644); err != nil {
			return err
		}
		arguments := []string{shape.level, "-g", "-c", source, "-o", b.path("generated.o")}
		theirs, theirErr := cost(append([]string{b.clang}, arguments...))
		ours, ourErr := cost(append([]string{b.colorgo, "cc"}, arguments...))
		if err := errors.Join(theirErr, ourErr); err != nil {
			return err
		}
		fmt.Printf("%-40s %8.1f %8.1f (%d MiB)\n", shape.name+", "+shape.level, ours.time.Seconds()/theirs.time.Seconds(),
			float64(ours.peakKiB)/float64(theirs.peakKiB), ours.peakKiB>>10)
	}
	return nil
}

func manyBranches(count int) string {
	var source strings.Builder
	source.WriteString("volatile int sink;\nint wide(const unsigned char *p) {\n  int sum = 0;\n")
	for i := range count {
		fmt.Fprintf(&source, "  if (p[%d] == %d)\n    sink = sum += %[1]d;\n", i, i%251)
	}
	return source.String() + "  return sum;\n}\n"
}

func manyFunctions(count int) string {
	const tenLines = `int f%d(const unsigned char *p, int n) {
  int a = p[%d] + n;
  if (a == %[2]d)
    sink = a * %[1]d;
  for (int k = 0; k < n; k++)
    a += p[k] ^ %[2]d;
  if (a > %[1]d && p[1] == 7)
    return a - 1;
  return a;
}
`
	var source strings.Builder
	source.WriteString("volatile int sink;\n")
	for i := range count {
		fmt.Fprintf(&source, tenLines, i, i%97)
	}
	return source.String()
}
