package target

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
)

func finderOf(files []string, funcs ...string) *Finder {
	p := &graph.Program{Files: files}
	for _, name := range funcs {
		p.Funcs = append(p.Funcs, graph.Func{Name: name})
	}
	return NewFinder(p)
}

func TestFunctionsAsPeopleWriteThem(t *testing.T) {
	f := finderOf(nil,
		"parse", "_ZN4json6Parser5parseEPKcm", "_ZN4json6Parser5parseEi", "_ZN3xml6Parser5parseEv", "_ZN4json6ParserD2Ev",
		"_ZNK3geo4GridIiEclEjj", "_ZN12_GLOBAL__N_14trimB5cxx11ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
		"_Z3maxIiET_S0_S0_", "_ZN3geoltERKNS_1PES2_")
	for name, want := range map[string]string{
		"parse":               "[0]",
		"json::Parser::parse": "[1 2]",
		"json::Parser::parse(const char *, size_t)": "[1]",
		"bool json::Parser::parse(int)":             "[2]",
		"::xml::Parser::parse(void)":                "[3]",
		"_ZN3xml6Parser5parseEv":                    "[3]",
		"~Parser":                                   "[4]",
		"Grid<int>::operator()":                     "[5]",
		"trim(const std::string &)":                 "[6]",
		"max<int>":                                  "[7]",
		"operator<":                                 "[8]",
		"Parser::parse":                             "ambiguous",
		"json::Parser::parse(float)":                "it has json::Parser::parse(char const*, unsigned long)",
		"arse":                                      "no such function",
	} {
		if funcs, err := f.Functions(name); !strings.Contains(fmt.Sprint(funcs, err), want) {
			t.Errorf("%s: got %v, %v; want %s", name, funcs, err, want)
		}
	}
}

func TestForeignPaths(t *testing.T) {
	f := finderOf([]string{"/a/src/util.c", "/a/tests/util.c", "/a/café.c"})
	for path, want := range map[string][]int32{
		`C:\b\src\util.c`: {0}, "/b/x/../tests/util.c": {1}, "/b/util.c": {0, 1}, "cafe\u0301.c": {2}, "cafe.c": nil, "til.c": nil,
	} {
		if got, _ := f.Closest(path); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
	if got := f.ShortName(1); got != "tests/util.c" {
		t.Errorf("short name: got %s", got)
	}
}

func TestParseList(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff a.c:1 \r\n\r\n# note\r\nmy dir/é.c,2\r\n":        "[{a.c:1 0} {my dir/é.c:2 0}]",
		"a.c:1 2.5\na.c:2\t3 # hot\na.c,3,4\na.c:4:17":           "[{a.c:1 2.5} {a.c:2 3} {a.c:3 4} {a.c:4 0}]",
		"a.c;1;2\n;;\na.c\t2\t3\n\"a,b.c\",\"3\",\"\"\na.c,4,\n": "[{a.c:1 2} {a.c:2 3} {a,b.c:3 0} {a.c:4 0}]",
		"\x1b[35mmy\u00a0a.c\x1b[m:5":                            "[{my a.c:5 0}]",
		"my a.c:1\t2,5":                                          "write a fraction as 2.5",
		"a.c:1 2 3":                                              "line 1",
		"a.c:1\na.c":                                             "line 2",
		"a.c:1 heavy":                                            "not a positive number",
		"a.c:1 -1":                                               "not a positive number",
		"a.c:1 2,5":                                              "line 1",
		"# only":                                                 "only comments",
		"":                                                       "empty",
	} {
		if list, err := ParseList([]byte(text)); !strings.Contains(fmt.Sprint(list, err), want) {
			t.Errorf("%q: got %v, %v; want %s", text, list, err, want)
		}
	}
}

func TestSplitNames(t *testing.T) {
	if got := SplitNames("f, g(int, char),h<a,b>"); !slices.Equal(got, []string{"f", "g(int, char)", "h<a,b>"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzParseList(f *testing.F) {
	f.Add([]byte("a.c:1 2.5\nb.c,2\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		list, _ := ParseList(data)
		for _, entry := range list {
			if _, _, err := SplitPlace(entry.Place); err != nil || entry.Weight < 0 {
				t.Errorf("%+v: %v", entry, err)
			}
		}
	})
}

func FuzzFunctionName(f *testing.F) {
	f.Add("T ns::a<b>::operator()(int) const [with T = int]")
	f.Fuzz(func(t *testing.T, name string) {
		if plain := PlainName(name); strings.Contains(plain, " ") {
			t.Errorf("%q gives %q", name, plain)
		}
	})
}
