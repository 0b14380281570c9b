package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The programs to search have their target on this line.
const targetLine = 5

const cProgram = `#include <stdio.h>
int main(void) {
    unsigned word = 0;
    if (fread(&word, sizeof word, 1, stdin) == 1 && word * 3 + 1 == 0x6c6f6301)
        puts("found");
}
`

const cxxProgram = `#include <cstdio>
#include <string>
int main() {
    if (char text[8]; std::string(text, std::fread(text, 1, sizeof text, stdin)).find("color") == 0)
        std::puts("found");
}
`

const overflowProgram = `#include <stdlib.h>
int main(int argc, char **argv) { return ((volatile char *)malloc(4))[argc + 3]; }
`

const undefinedProgram = `int main(int argc, char **argv) { return 2147483647 + argc == 0; }
`

func (e *examiner) checkC() Finding {
	if err := e.search("cc", "search.c", cProgram); err != nil {
		return Finding{
			Name: "C", Health: Broken, Detail: err.Error(),
			Remedy: "check that clang alone builds and runs a program (apt-get install libc6-dev binutils), and that the cache folder can be written",
		}
	}
	return Finding{Name: "C", Health: Works, Detail: "built a program and reached a line in it"}
}

func (e *examiner) checkCXX() Finding {
	if err := e.search("c++", "search.cc", cxxProgram, "-std=c++17"); err != nil {
		return Finding{Name: "C++", Health: Missing, Detail: err.Error(), Remedy: "apt-get install g++, for the C++ library"}
	}
	return Finding{Name: "C++", Health: Works, Detail: "built a program and reached a line in it"}
}

func (e *examiner) checkAddressSanitizer() Finding {
	return e.checkSanitizer("AddressSanitizer", "address", overflowProgram, "heap-buffer-overflow")
}

func (e *examiner) checkUndefinedSanitizer() Finding {
	return e.checkSanitizer("UBSan", "undefined", undefinedProgram, "signed integer overflow")
}

func (e *examiner) checkSanitizer(name, option, source, fault string) Finding {
	finding := Finding{Name: name, Health: Missing}
	program, err := e.build("cc", option+".c", source, "-fsanitize="+option)
	if err != nil {
		finding.Detail, finding.Remedy = err.Error(), fmt.Sprintf("apt-get install libclang-rt-%s-dev", e.major)
		return finding
	}
	if output, err := e.run(program); !strings.Contains(output, fault) {
		finding.Detail = errors.Join(fmt.Errorf("a %s went unreported", fault), err).Error()
		finding.Remedy = "try a newer clang: the runtimes of old ones can fail on kernels with vm.mmap_rnd_bits above 28"
		return finding
	}
	return Finding{Name: name, Health: Works, Detail: "caught a " + fault}
}

func (e *examiner) build(compiler, file, source string, flags ...string) (program string, err error) {
	if err := os.WriteFile(filepath.Join(e.dir, file), []byte(source), 0o600); err != nil {
		return "", err
	}
	program = filepath.Join(e.dir, file+".out")
	_, err = e.run(e.colorgo, append([]string{compiler, "-g", file, "-o", program}, flags...)...)
	return program, err
}

func (e *examiner) search(compiler, file, source string, flags ...string) error {
	program, err := e.build(compiler, file, source, flags...)
	if err != nil {
		return err
	}
	target := fmt.Sprintf("%s:%d", file, targetLine)
	_, err = e.run(e.colorgo, "reach", "--quiet", "--timeout", "20s", "--target", target, "--out", file+".results", "--", program)
	return err
}
