package pass

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// The C compiler is the judge of whether both sides agree.
func TestConstantsMatchTheRuntime(t *testing.T) {
	facts := map[string]int{
		"CG_HOT_RUN": hotRun, "CG_HOT_HEADER": hotHeader, "CG_HOT_ZEROS": hotZeros, "CG_HOT_MAX_PATH": hotMaxPath, "CG_HOT_STEP_LIMIT": hotStepLimit,
		"CG_HOT_LABELLING": hotLabelling, "CG_HOT_PENDING": hotPending, "CG_HOT_OUTER_DEAD": hotOuterDead,
		"CG_HEADER_PATH_LENGTH": headerPathLength, "CG_HOT_WATCHING": hotWatching,
		"CG_MODEL_TAG": modelTag, "CG_VARIADIC_SLOT": variadicSlot, "CG_REGISTER_SAVE_SIZE": registerSaveSize,
		"CG_DEAD": colourDead, "CG_DEAD_AFTER_CALL": colourDeadAfterCall, "CG_ABI_VERSION": abiVersion,
		"offsetof(struct cg_module, probes)": moduleProbes, "offsetof(struct cg_module, first_block)": moduleFirstBlock,
	}
	for name, s := range map[string]step{
		"END": stepEnd, "CONSTANT": stepConstant, "VALUE": stepValue, "FETCH": stepFetch, "LABEL": stepLabel,
		"BARE_LABEL": stepBareLabel, "PART": stepPart, "APPLY": stepApply, "ANSWER": stepAnswer, "EVENT": stepEvent,
		"PIN": stepPin, "LOSE": stepLose, "LOAD": stepLoad, "STORE": stepStore, "COPY": stepCopy, "FILL": stepFill,
		"LOAD_IMAGE": stepLoadImage, "STORE_IMAGE": stepStoreImage, "NEW_IMAGE": stepNewImage, "SPLICE": stepSplice,
		"PUT": stepPut, "PUT_ARGUMENT": stepPutArgument, "END_IMAGE": stepEndImage, "ADD_OBJECT": stepAddObject,
		"RELEASE": stepRelease, "FORGET_CALL": stepForgetCall, "ARGUMENT": stepArgument, "ENTER": stepEnter,
		"LEAVE": stepLeave, "RETURNED": stepReturned, "VA_START": stepVaStart, "STOP": stepStop,
		"REPLACE_OBJECT": stepReplaceObject, "IF_WATCHING": stepIfWatching, "WATCH": stepWatch, "LEND": stepLend,
	} {
		facts["CG_STEP_"+name] = int(s)
	}
	source := []byte("#include \"hooks.h\"\n#include \"module.h\"\n")
	for name, value := range facts {
		source = fmt.Appendf(source, "_Static_assert(%s == %d, %[1]q);\n", name, value)
	}
	command(t, source, newestClang(t), "-fsyntax-only", "-I../rt/c/base", "-I../rt/c/trace", "-x", "c", "-")
}

func TestOutputDependsOnTheModuleAlone(t *testing.T) {
	text := recipe{clang: newestClang(t), flags: []string{"-O2"}}.emitIR(t, "objects.cpp")
	instrument := func(text []byte) []byte {
		out, _, err := Instrument(text, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	descriptor := func(out []byte) string {
		_, rest, _ := strings.Cut(string(out), "\n@colorgo.module = ")
		line, _, _ := strings.Cut(rest, "\n")
		return line
	}
	first := instrument(text)
	if !bytes.Equal(first, instrument(text)) {
		t.Error("two runs differ")
	}
	if moved := bytes.ReplaceAll(text, []byte("testdata/"), []byte("other/")); descriptor(first) == descriptor(instrument(moved)) {
		t.Error("the module's hash ignores its path")
	}
}

func TestBadInput(t *testing.T) {
	for text, want := range map[string]string{
		"int main() {}": "not LLVM IR",
		`target triple = "aarch64-unknown-linux-gnu"`: "only x86-64",
	} {
		if _, _, err := Instrument([]byte(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
