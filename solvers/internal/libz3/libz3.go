//go:build z3 && cgo

// Package libz3 keeps the Z3 library out of the process until it is needed.
//
// Loading libz3 and libstdc++ would add milliseconds to every start of the compiler driver. So
// stubs.c defines each function that go-z3 calls as a jump through a table, which [Load] fills.
// The linker then has no use for go-z3's -lz3, and with --as-needed drops it. Should go-z3 call a
// function that the list lacks, the linker keeps the library and only the saving is lost.
package libz3

/*
#cgo CFLAGS: -Wall -Wextra -Werror
#cgo LDFLAGS: -Wl,--as-needed -ldl
const char *colorgo_load_z3(void);
*/
import "C"

import (
	"fmt"
	"sync"
)

var load = sync.OnceValue(func() error {
	if problem := C.colorgo_load_z3(); problem != nil {
		return fmt.Errorf("cannot load Z3 (%s); on Debian or Ubuntu, run: sudo apt-get install libz3-4", C.GoString(problem))
	}
	return nil
})

// Load loads the library. It must succeed before go-z3 is used.
func Load() error { return load() }
