package executor

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/rt"
)

// Limits and their defaults.
const (
	MaxInputSize       = 16 << 20
	DefaultTimeLimit   = time.Second
	DefaultMemoryLimit = 2 << 30

	// TracedSlowdown multiplies the time limit of a Traced run.
	TracedSlowdown = 10
	// DefaultStartLimit bounds the program's loading and its LLVMFuzzerInitialize.
	DefaultStartLimit = 30 * time.Second
)

// inputMark stands for the input in an argument.
const inputMark = input.Mark

// Config says how to run a program. Zero values are defaults.
type Config struct {
	Program string
	// Args leaves out the program's name. With no "@@" in it and no InputPath, the input is stdin.
	Args  []string
	Graph *graph.Program
	// Env is added to our own environment.
	Env []string

	TimeLimit  time.Duration
	StartLimit time.Duration
	// MemoryLimit bounds a run's private resident memory, in bytes.
	MemoryLimit int64

	// InputPath is where the program expects its input. Nothing may be there yet.
	// Executors can share a relative path only if each has a Scratch folder.
	InputPath string
	// Extension ends the input file's name, as in ".png".
	Extension string
	// InputAsArgument puts the input itself, up to its first zero byte, in the place of "@@".
	InputAsArgument bool
	// Parts lists what the input has beside its main part. Inputs are then in their flat form, and saved ones are folders.
	Parts input.Layout
	// Dir is the program's working directory. Scratch gives it a temporary one instead.
	Dir     string
	Scratch bool

	// Stdout, if not empty, is a file that runs append their standard output to. Only forked runs are sure to flush it.
	Stdout string

	// ProgramTime, if not nil, totals the nanoseconds of all runs. Executors may share it.
	ProgramTime *atomic.Int64

	// ForkEachRun gives each run a process of its own.
	ForkEachRun bool
}

func (c Config) withDefaults() Config {
	c.TimeLimit = cmp.Or(c.TimeLimit, DefaultTimeLimit)
	c.StartLimit = cmp.Or(c.StartLimit, DefaultStartLimit)
	c.MemoryLimit = cmp.Or(c.MemoryLimit, DefaultMemoryLimit)
	return c
}

// markedArgument returns the index in Args of the first "@@", and its offset there, or -1.
func (c *Config) markedArgument() (index, offset int) {
	for i, arg := range c.Args {
		if offset := strings.Index(arg, inputMark); offset >= 0 {
			return i, offset
		}
	}
	return -1, 0
}

func (c *Config) delivery() uint32 {
	marked := c.Parts.Command(c.Args).Uses(c.Parts.Main()) > 0
	switch {
	case c.InputAsArgument:
		return rt.InputInArgument
	case marked || c.InputPath != "":
		return rt.InputInFile
	default:
		return rt.InputOnStdin
	}
}

// PassesName reports whether the program is given the path of a saved input, and so could act on its name.
func (c *Config) PassesName() bool {
	return c.delivery() == rt.InputInFile && c.InputPath == "" && !c.isPlainHarness() || c.Parts.Has(input.File)
}

// isPlainHarness reports whether only our own main gets the arguments.
func (c *Config) isPlainHarness() bool {
	defines := func(function string) bool {
		name := c.Graph.Lookup(function)
		return name != nil && len(name.Funcs) > 0
	}
	return defines("LLVMFuzzerTestOneInput") && !defines("main") && !defines("LLVMFuzzerInitialize") && c.Graph.World.Outside == graph.Outside{}
}

// Format says how the program's inputs are saved.
func (c *Config) Format() input.Format { return input.Format{Layout: c.Parts, Extension: c.Extension} }

const (
	// commonSanitizerOptions make a report a crash, and keep the user's options from hiding or delaying it.
	commonSanitizerOptions = "abort_on_error=1:log_path=stderr:log_to_syslog=0:verbosity=0:help=0:" +
		"sleep_before_dying=0:sleep_after_init=0:atexit_sleep_ms=0"
	// searchSanitizerOptions leave out all that only serves a report.
	searchSanitizerOptions = "symbolize=0:malloc_context_size=0:quarantine_size_mb=8:print_legend=0:" +
		"handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_sigill=0:handle_abort=0"
	// reportSanitizerOptions give a report the form that we read. We name its frames ourselves.
	reportSanitizerOptions = "symbolize=0:color=never:stack_trace_format=DEFAULT:strip_path_prefix=:symbolize_vs_style=0:" +
		"enable_symbolizer_markup=0:symbolize_inline_frames=1:demangle=1:print_stacktrace=1:malloc_context_size=30:fast_unwind_on_fatal=0"
)

// environment returns ours with Env and extra added, and with options after the user's own
// for each sanitizer, since some read the variables of others too.
func (c *Config) environment(options string, extra ...string) []string {
	env := os.Environ()
	for _, entry := range c.Env {
		env = setVariable(env, entry)
	}
	for _, part := range c.Parts {
		if i := findVariable(env, part.Name+"="); i >= 0 && part.Kind == input.Variable {
			env = slices.Delete(env, i, i+1)
		}
	}
	for _, name := range []string{"ASAN_OPTIONS=", "UBSAN_OPTIONS=", "MSAN_OPTIONS=", "TSAN_OPTIONS=", "LSAN_OPTIONS="} {
		own := valueOf(env, strings.TrimSuffix(name, "="))
		env = setVariable(env, name+"detect_leaks=0:"+own+":"+commonSanitizerOptions+":"+options)
	}
	for _, entry := range extra {
		env = setVariable(env, entry)
	}
	return env
}

func findVariable(env []string, prefix string) int {
	for i, entry := range env {
		if strings.HasPrefix(entry, prefix) {
			return i
		}
	}
	return -1
}

func setVariable(env []string, entry string) []string {
	name, _, _ := strings.Cut(entry, "=")
	if i := findVariable(env, name+"="); i >= 0 {
		env[i] = entry
		return env
	}
	return append(env, entry)
}

func (c Config) withoutInputFile() Config {
	c.InputPath, c.Extension, c.Parts = "", "", nil
	return c
}
