package rt

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func clangForTraceTests(t *testing.T) string {
	t.Helper()
	names := []string{os.Getenv("COLORGO_CLANG"), "clang"}
	for version := 30; version >= 14; version-- {
		names = append(names, fmt.Sprint("clang-", version))
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("no clang is installed")
	return ""
}

// traceConstants returns the Go constants, by their names in lower case without the prefix Op.
func traceConstants(t *testing.T) map[string]string {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "trace_format.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("rt", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	values := make(map[string]string)
	for _, name := range pkg.Scope().Names() {
		if constant, ok := pkg.Scope().Lookup(name).(*types.Const); ok && name != "TraceRegionSize" {
			values[strings.ToLower(strings.TrimPrefix(name, "Op"))] = constant.Val().String()
		}
	}
	return values
}

func TestTraceFormatIsTheSameInC(t *testing.T) {
	header, err := os.ReadFile("c/base/trace_format.h")
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	source.WriteString("#include <stddef.h>\n#include \"c/base/trace_format.h\"\n")
	assert := func(expression string, value any) {
		fmt.Fprintf(&source, "_Static_assert(%s == %v, \"\");\n", expression, value)
	}

	values := traceConstants(t)
	for _, match := range regexp.MustCompile(`(?m)^(?:    |#define )CG_(\w+)`).FindAllStringSubmatch(string(header), -1) {
		key := strings.ToLower(strings.ReplaceAll(match[1], "_", ""))
		if values[key] == "" {
			t.Fatalf("CG_%s has no twin in Go", match[1])
		}
		assert("CG_"+match[1], values[key])
		delete(values, key)
	}
	if len(values) > 0 {
		t.Errorf("these have no twin in C: %v", values)
	}

	snakeCase := func(name string) string {
		return strings.ToLower(regexp.MustCompile(`(.)([A-Z])`).ReplaceAllString(name, "${1}_$2"))
	}
	for _, value := range []any{Record{}, Event{}, Table{}, Field{}, TraceHeader{}} {
		layout := reflect.TypeOf(value)
		name := "struct cg_" + snakeCase(layout.Name())
		assert("sizeof("+name+")", layout.Size())
		for i := range layout.NumField() {
			field := layout.Field(i)
			assert(fmt.Sprintf("offsetof(%s, %s)", name, snakeCase(field.Name)), field.Offset)
			assert(fmt.Sprintf("sizeof((%s *)0)->%s", name, snakeCase(field.Name)), field.Type.Size())
		}
	}

	clang := exec.Command(clangForTraceTests(t), "-fsyntax-only", "-xc", "-")
	clang.Stdin = strings.NewReader(source.String())
	if output, err := clang.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestEveryModelIsListedAndDefined(t *testing.T) {
	files, _ := filepath.Glob("c/libc/lib*.c")
	preprocessed, err := exec.Command(clangForTraceTests(t), append([]string{"-E", "-Ic/base", "-Ic/trace"}, files...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	defined := make(map[string]bool)
	for _, match := range regexp.MustCompile(modelPrefix+`(\w+)`).FindAllStringSubmatch(string(preprocessed), -1) {
		defined[match[1]] = true
		if replacement, _ := Model(match[1]); replacement != match[0] {
			t.Errorf("Model(%q) = %q", match[1], replacement)
		}
	}
	list, err := os.ReadFile("models.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`"(\w+)"[,:]`).FindAllStringSubmatch(string(list), -1) {
		// Programs call the C23 forms only where glibc has them, and there the runtime does too.
		if name := canonicalName(match[1]); !defined[name] && !strings.HasPrefix(name, "__isoc23_") {
			t.Errorf("%s is listed, but has no model", match[1])
		}
	}
}
