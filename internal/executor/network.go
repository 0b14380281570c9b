package executor

import (
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/toolchain"
)

// Converse replaces the process with a program whose sockets get the messages in a folder.
func Converse(folder string, argv []string) error {
	program, err := locate(argv[0])
	if err != nil {
		return err
	}
	env, err := withNetwork(setVariable(os.Environ(), input.MessagesVariable+"="+folder), program)
	if err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", argv[0], syscall.Exec(program, argv, env))
}

// withNetwork has the emulated network preloaded into a program, unless its runtime brings it.
func withNetwork(env []string, program string) ([]string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be given messages: name the server's own executable (%w)", program, err)
	}
	defer file.Close()
	if file.Section(networkSection) != nil {
		return env, nil
	}
	if !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, fmt.Errorf("%s cannot be given messages: link it dynamically, or build it with colorgo cc", program)
	}
	library, err := toolchain.NetworkLibrary()
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(library, " :") { // the loader would go on without it
		return nil, fmt.Errorf("%s cannot be preloaded; set XDG_CACHE_HOME to a path without a space or colon", library)
	}
	env = setVariable(env, strings.TrimSpace("LD_PRELOAD="+library+" "+valueOf(env, "LD_PRELOAD")))
	return setVariable(env, "ASAN_OPTIONS="+valueOf(env, "ASAN_OPTIONS")+":verify_asan_link_order=0"), nil
}

// networkSection is in every program whose runtime can emulate the network.
const networkSection = "colorgo_network"

// checkNetwork refuses a program whose runtime would use the real network.
func checkNetwork(program string) error {
	file, err := elf.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Section(networkSection) == nil {
		return fmt.Errorf("%s was built by an older colorgo cc; rebuild it for --socket", program)
	}
	return nil
}

func valueOf(env []string, name string) string {
	if i := findVariable(env, name+"="); i >= 0 {
		return env[i][len(name)+1:]
	}
	return ""
}
