package rt

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

//go:embed c
var sources embed.FS

const (
	// cacheVersion changes when the same sources and flags would give different files.
	cacheVersion = 1

	runtimeFile = "colorgo_rt.o"
	harnessFile = "libcolorgo_main.a"
	exportsFile = "exports.list"

	// includeFolder has the headers of all the folders of sources.
	includeFolder = "include"
)

// Objects is the compiled runtime. Shared libraries need none of it.
type Objects struct {
	// Runtime is the relocatable object that every executable links.
	Runtime string
	// HarnessMain is an archive with a main function that calls LLVMFuzzerTestOneInput, and the rest of libFuzzer's interface.
	// It goes after the program's own objects and libraries, so that a main of theirs wins.
	HarnessMain string
	// LinkFlags go to clang when it links an executable.
	LinkFlags []string
	// Include is the folder of the runtime's headers.
	Include string
}

// Build compiles the runtime with clang, or finds it in the user's cache. Any number of
// processes may call it at once. Warnings are errors if COLORGO_WERROR is set.
func Build(clang string) (Objects, error) {
	flags := []string{"-std=gnu11", "-O2", "-fPIC", "-Wall", "-Wextra"}
	if os.Getenv("COLORGO_WERROR") != "" {
		flags = append(flags, "-Werror")
	}
	key, err := cacheKey(clang, flags)
	if err != nil {
		return Objects{}, fmt.Errorf("build the runtime: %w", err)
	}
	cache, err := CacheFolder()
	if err != nil {
		return Objects{}, fmt.Errorf("build the runtime: %w", err)
	}
	folder := filepath.Join(cache, key)
	if err := buildOnce(folder, clang, flags); err != nil {
		return Objects{}, fmt.Errorf("build the runtime: %w", err)
	}
	return Objects{
		Runtime:     filepath.Join(folder, runtimeFile),
		HarnessMain: filepath.Join(folder, harnessFile),
		LinkFlags:   []string{"-Xlinker", "--dynamic-list=" + filepath.Join(folder, exportsFile)},
		Include:     filepath.Join(folder, includeFolder),
	}, nil
}

// cacheKey identifies clang by its file, since asking for its version would cost a process.
func cacheKey(clang string, flags []string) (string, error) {
	path, err := exec.LookPath(clang)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, cacheVersion, path, info.Size(), info.ModTime().UnixNano(), flags)
	err = fs.WalkDir(sources, "c", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := sources.ReadFile(name)
		fmt.Fprintln(hash, name, len(content))
		hash.Write(content)
		return err
	})
	return fmt.Sprintf("rt-%x", hash.Sum(nil)[:12]), err
}

// CacheFolder returns the user's cache or, failing that, a temporary folder that only the user can write.
func CacheFolder() (string, error) {
	const writable = 2
	if cache, err := os.UserCacheDir(); err == nil {
		cache = filepath.Join(cache, "colorgo")
		if os.MkdirAll(cache, 0o755) == nil && syscall.Access(cache, writable) == nil {
			return cache, nil
		}
	}
	cache, err := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprintf("colorgo-cache-%d", os.Geteuid())))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	var status syscall.Stat_t
	if err := syscall.Lstat(cache, &status); err != nil {
		return "", err
	}
	if int(status.Uid) != os.Geteuid() || status.Mode&0o022 != 0 {
		return "", fmt.Errorf("others can write to %s; set XDG_CACHE_HOME to a folder of your own", cache)
	}
	return cache, nil
}

func isBuilt(folder string) bool {
	for _, name := range []string{runtimeFile, harnessFile, exportsFile} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			return false
		}
	}
	return true
}

// buildOnce makes folder appear whole or not at all. The lock only saves work under a parallel make.
func buildOnce(folder, clang string, flags []string) error {
	if isBuilt(folder) {
		return nil
	}
	lock, err := os.OpenFile(folder+".lock", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return err
	}
	defer lock.Close()
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	if isBuilt(folder) {
		return nil
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := compile(draft, clang, flags); err != nil {
		return err
	}
	if !isBuilt(folder) {
		os.RemoveAll(folder) // what a cache cleaner left of it
	}
	if err := os.Rename(draft, folder); err != nil && !isBuilt(folder) {
		return err
	}
	return nil
}

func compile(folder, clang string, flags []string) error {
	include := filepath.Join(folder, includeFolder)
	if err := errors.Join(os.CopyFS(folder, sources), copyHeaders(include)); err != nil {
		return err
	}
	flags = append(slices.Clip(flags), "-iquote", include)
	names, err := fs.Glob(sources, "c/*/*.c")
	if err != nil {
		return err
	}
	runtime := filepath.Join(folder, runtimeFile)
	link := []string{"-r", "-nostdlib", "-no-pie", "-o", runtime}
	failures := make([]error, len(names))
	var harness []string
	var compilers sync.WaitGroup
	for i, name := range names {
		source := filepath.Join(folder, name)
		if isHarnessSource(name) {
			harness = append(harness, source+".o")
		} else {
			link = append(link, source+".o")
		}
		compilers.Go(func() {
			failures[i] = runClang(clang, slices.Concat(flags, flagsFor(source), []string{"-c", source, "-o", source + ".o"}))
		})
	}
	compilers.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	if err := runClang(clang, link); err != nil {
		return err
	}
	return errors.Join(
		respellInternalNames(runtime),
		writeLibrary(filepath.Join(folder, harnessFile), harness),
		os.WriteFile(filepath.Join(folder, exportsFile), []byte("{ __colorgo_*; };\n"), 0o644),
	)
}

// flagsFor keeps the runtime from calling a function that a program may define, unless it means to.
func flagsFor(source string) []string {
	switch name := filepath.Base(source); {
	case strings.HasPrefix(name, "libc_"), name == "private_libc.c": // they call what they name, and no equivalent
		return []string{"-fno-builtin"}
	case strings.HasPrefix(name, "harness_"):
		return nil
	}
	return []string{"-include", "private_libc.h"}
}

func runClang(clang string, args []string) error {
	if output, err := exec.Command(clang, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", clang, err, strings.TrimSpace(string(output)))
	}
	return nil
}
