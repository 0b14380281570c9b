package promises

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// facts flattens JSON values to lines. With values, they are like `.targets[0].status = "reached"`.
// Without, they are like `.targets[].status is a string`.
func facts(t *testing.T, text string, withValues bool) map[string]bool {
	t.Helper()
	found := map[string]bool{}
	var add func(path string, value any)
	add = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, field := range value {
				add(path+"."+key, field)
			}
		case []any:
			for i, item := range value {
				if withValues {
					add(fmt.Sprintf("%s[%d]", path, i), item)
				} else {
					add(path+"[]", item)
				}
			}
		default:
			if withValues {
				found[fmt.Sprintf("%s = %#v", path, value)] = true
			} else {
				found[fmt.Sprintf("%s is a %T", path, value)] = true
			}
		}
	}
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value any
		must(t, decoder.Decode(&value))
		add("", value)
	}
	return found
}

// missing returns the facts of the release that are gone. Any may be added.
func missing(released, current map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(released)), func(fact string) bool { return current[fact] })
}

func keepsFields(t *testing.T, what, released, current string) {
	t.Helper()
	keeps(t, what, facts(t, released, false), facts(t, current, false))
}

func keepsValues(t *testing.T, what, released, current string) {
	t.Helper()
	keeps(t, what, facts(t, released, true), facts(t, current, true))
}

func keeps(t *testing.T, what string, released, current map[string]bool) {
	t.Helper()
	if len(released) == 0 {
		t.Errorf("%s: the release gave nothing to compare", what)
	}
	if lost := missing(released, current); len(lost) > 0 {
		t.Errorf("%s has lost:\n\t%s", what, strings.Join(lost, "\n\t"))
	}
}

func TestOnlyLossesCount(t *testing.T) {
	const released = `{"a": [{"b": 1}, {"c": "x"}], "d": true}`
	for _, test := range []struct {
		current    string
		withValues bool
		lost       string
	}{
		{`{"a": [{"c": "y", "b": 2}], "d": false, "new": 1}`, false, ""},
		{`{"a": [{"b": "1"}, {"c": "x"}], "d": true}`, false, ".a[].b is a float64"},
		{`{"a": [{"b": 1}, {"c": "x"}], "e": true}`, false, ".d is a bool"},
		{`{"a": [{"b": 1}, {"c": "y"}], "d": true}`, true, `.a[1].c = "x"`},
	} {
		lost := missing(facts(t, released, test.withValues), facts(t, test.current, test.withValues))
		if got := strings.Join(lost, ", "); got != test.lost {
			t.Errorf("%s: lost %q", test.current, got)
		}
	}
}
