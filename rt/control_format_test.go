package rt

import (
	"fmt"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// TestControlFormatAgreesWithC has the C compiler check each offset, size and constant of the Go side.
func TestControlFormatAgreesWithC(t *testing.T) {
	var source strings.Builder
	source.WriteString("#include \"c/base/control_format.h\"\n#include \"c/trace/trace.h\"\n")
	require := func(expression string, value any) {
		fmt.Fprintf(&source, "_Static_assert(%s == %dull, \"Go has another value\");\n", expression, value)
	}
	wordStart := regexp.MustCompile(`([a-z])([A-Z])`)
	for _, value := range []any{Message{}, Unit{}, Request{}, Progress{}, Result{}, Covered{}} {
		layout := reflect.TypeOf(value)
		name := "struct cg_" + strings.ToLower(layout.Name())
		require("sizeof("+name+")", layout.Size())
		for field := range layout.Fields() {
			if field.IsExported() {
				member := strings.ToLower(wordStart.ReplaceAllString(field.Name, "${1}_$2"))
				require(fmt.Sprintf("offsetof(%s, %s)", name, member), field.Offset)
				require(fmt.Sprintf("sizeof(((%s *)0)->%s)", name, member), field.Type.Size())
			}
		}
	}
	for name, value := range map[string]uint64{
		"CONTROL_VERSION": ControlVersion, "CANARY": Canary, "MAX_BATCH": MaxBatch, "LIBRARIES_SIZE": LibrariesSize,
		"FD_MEMORY": FDMemory, "FD_COMMANDS": FDCommands, "FD_REQUESTS": FDRequests, "FD_REPLIES": FDReplies,
		"FD_INPUT": FDInput, "READY": MessageReady, "SPAWN": MessageSpawn, "KILL": MessageKill, "RUN": MessageRun,
		"DONE": MessageDone, "DIED": MessageDied, "FAILED": MessageFailed,
		"FORK": IsolateByFork, "SNAPSHOT": IsolateBySnapshot, "LOOP": IsolateByLoop,
		"DELIVER_FILE": InputInFile, "DELIVER_STDIN": InputOnStdin, "DELIVER_BUFFER": InputInBuffer,
		"DELIVER_ARGUMENT": InputInArgument, "FORK_FIRST": RequestForkFirst, "EARLY_STOP": RequestEarlyStop,
		"ALL_PROBES": RequestAllProbes, "NO_NOVELTY": RequestNoNovelty, "INPUT_READY": RequestInputReady,
		"IS_HARNESS": FoundHarness, "NO_SNAPSHOT": FoundNoSnapshot, "UNCLEAN_START": FoundUncleanStart,
		"LOAD_LOCALE": RequestLoadLocale, "INPUT_TOUCHED": RequestInputTouched, "OTHER_ABI": FoundOtherABI, "OTHER_PROGRAM": FoundOtherProgram,
	} {
		require("CG_"+name, value)
	}
	compiler := exec.Command("cc", "-fsyntax-only", "-I.", "-Ic/base", "-xc", "-")
	compiler.Stdin = strings.NewReader(source.String())
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
