package compiler

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/toolchain"
)

func TestRecordLink(t *testing.T) {
	clang, err := toolchain.FindClang()
	if err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	module := graphtest.Module("/ours.c", "called: call other 1 | return", "puts: return", "static fmod: return", "static step: return")
	for name, content := range map[string]string{
		"an_object_with_a_long_name.c": "void called(void); __attribute__((weak)) void hook(void) {} void strong(void) { called(); }",
		"ours.c": `__asm__(".pushsection ` + graph.Section + `; .incbin \"graph\"; .popsection");
			void other(void), added(void); void called(void) { other(); added(); }`,
		"table.c":      "void called(void); void (*table)(void) = called;",
		"data.c":       "int data = 1;",
		"extra.c":      "#include \"ours.c\"\nvoid extra(void) {}",
		"loader.c":     "void dlopen(void); void load(void) { dlopen(); }",
		"graph":        string(module.Encode()),
		"libscript.so": "/* comment */ GROUP ( libwhole.a )",
		"alias.ld":     "other = called;",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	shell := func(script string) {
		if output, err := exec.Command("sh", "-c", script, clang).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	shell(`"$0" -w -fPIC -c *.c && cp ours.o unsealed.o`)
	sealOutput(job{clang, "-emit-obj", "-o", "ours.o"})
	sealOutput(job{clang, "-emit-obj", "-o", "extra.o"})
	shell(`long=an_object_with_a_long_name.o && ar rc libwhole.a ours.o $long && ar rcT libthin.a ours.o $long &&
		ar rc libours.a ours.o && cp libwhole.a libutil.a && ld -r ours.o -o partial.o && objcopy ours.o copied.o &&
		sed s/other/OTHER/g ours.o >edited.o && "$0" -shared $long -o libwhole.so && "$0" -c -emit-llvm table.c -o bitcode.o`)

	for _, c := range []struct {
		args, want, unwanted string
		foreign, unknown     bool
	}{
		{args: "ours.o -o libwhole.a", want: "added puts", unwanted: "other called"},
		{args: "libours.a -O1 -z now -znow -ukept --gc-sections --no-undefined -R . --version-script map", unwanted: "other called"},
		{args: "data.o"},
		{args: "table.o", want: "called", foreign: true},
		{args: "extra.o", unknown: true},
		{args: "an_object_with_a_long_name.o", want: "called hook", unwanted: "strong", foreign: true},
		{args: "an_object_with_a_long_name.o -z muldefs", want: "strong", foreign: true},
		{args: "libwhole.a", want: "called hook", unwanted: "other", foreign: true},
		{args: "-lthin -L .", want: "called hook", unwanted: "other", foreign: true},
		{args: "-L. -lwhole", unwanted: "called"},
		{args: "-L. -Bstatic -lwhole", want: "called", foreign: true},
		{args: "-L. --push-state -Bstatic --pop-state -lwhole", unwanted: "called"},
		{args: "-L. -l:libwhole.a", want: "called", foreign: true},
		{args: "-L. -lscript", want: "called", foreign: true},
		{args: "libutil.a", foreign: true},
		{args: "loader.o", foreign: true, unknown: true},
		{args: "unsealed.o", unknown: true},
		{args: "partial.o", unknown: true},
		{args: "copied.o", unknown: true},
		{args: "edited.o", unknown: true},
		{args: "bitcode.o", unknown: true},
		{args: "alias.ld", unknown: true},
		{args: "-labsent", unknown: true},
		{args: "--wrap=read", unknown: true},
		{args: "--defsym a=b", unknown: true},
		{args: "-estart", unknown: true},
		{args: "-init start", unknown: true},
		{args: "-Tlayout.ld", unknown: true},
		{args: "-R ours.o", unknown: true},
		{args: "--an-option-of-next-year", unknown: true},
	} {
		record := (&driver{clang: clang}).recordLink(strings.Fields("ld " + c.args + " -L/usr/lib/x86_64-linux-gnu -L/usr/lib64"))
		if (record.Foreign != "") != c.foreign || (record.Unknown != "") != c.unknown {
			t.Errorf("%s: %+v", c.args, record.Outside)
		}
		for name := range strings.FieldsSeq(c.want) {
			if !slices.Contains(record.Names, name) {
				t.Errorf("%s: %s is missing from %q", c.args, name, record.Names)
			}
		}
		for name := range strings.FieldsSeq(c.unwanted) {
			if slices.Contains(record.Names, name) {
				t.Errorf("%s: %s is listed", c.args, name)
			}
		}
		// libc keeps step only for old programs.
		if strings.HasPrefix(c.args, "ours.o") && !slices.Equal(record.Locals, []string{"fmod"}) {
			t.Errorf("%s: the static functions that the compiler may call are %q", c.args, record.Locals)
		}
	}
}
