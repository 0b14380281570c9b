package compiler

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/ir"
)

func TestIsolateBlamesOnlyWhatFails(t *testing.T) {
	var definitions []ir.Definition
	for i := range 100 {
		definitions = append(definitions, ir.Definition{Name: fmt.Sprint("f", i)})
	}
	for _, faulty := range [][]string{{}, {"f0"}, {"f99"}, {"f17", "f18", "f80"}, {"f80", "f3"}} {
		want := map[string]string{"f50": "unreadable"}
		for _, name := range faulty {
			want[name] = name + " fails"
		}
		got, err := isolate(definitions, func(plain map[string]string) error {
			if plain["f50"] == "" {
				return &ir.FunctionError{Function: "f50", Err: errors.New("unreadable")}
			}
			for _, name := range faulty {
				if plain[name] == "" {
					return errors.New(name + " fails")
				}
			}
			return nil
		})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v: %v\n%s", faulty, err, diff)
		}
	}
	outside := errors.New("a bad type")
	if _, err := isolate(definitions, func(map[string]string) error { return outside }); !errors.Is(err, outside) {
		t.Errorf("a fault outside all functions gives %v", err)
	}
}
