package compiler

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/colorgo/colorgo/rt"
)

// A wrapper stands before a C++ library's configuration. It has templates instantiated in each module,
// where the pass can see them, and not taken ready-made from the shared library.
type wrapper struct{ name, text string }

var wrappers = []wrapper{
	// libstdc++ has such a mode for std::string. Its streams have models.
	{"bits/c++config.h", `#include_next <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
`},
	// libc++ has had none since version 15, so each "extern template class VIS type;" is made to declare other things.
	{"__config", `#ifndef __colorgo_join
#define __colorgo_paste(a, b) a##b
#define __colorgo_join(a, b) __colorgo_paste(a, b)
#define _LIBCPP_DISABLE_EXTERN_TEMPLATE
#include_next <__config>
#if _LIBCPP_VERSION >= 15000 && defined(__cplusplus)
_LIBCPP_BEGIN_NAMESPACE_STD
template <int> class __colorgo_unused {};
_LIBCPP_END_NAMESPACE_STD
#undef _LIBCPP_EXTERN_TEMPLATE_TYPE_VIS
#define _LIBCPP_EXTERN_TEMPLATE_TYPE_VIS __colorgo_unused<0>; using __colorgo_join(__colorgo_type, __COUNTER__) =
#endif
#endif
`},
	{"__string/extern_template_lists.h", `#include_next <__string/extern_template_lists.h>
#undef _LIBCPP_STRING_COMMON_EXTERN_TEMPLATE_LIST
#undef _LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST
#undef _LIBCPP_STRING_UNSTABLE_EXTERN_TEMPLATE_LIST
#define _LIBCPP_STRING_COMMON_EXTERN_TEMPLATE_LIST(...)
#define _LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST(...)
#define _LIBCPP_STRING_UNSTABLE_EXTERN_TEMPLATE_LIST(...)
`},
}

// wrappersFor returns those whose headers the job would find.
func wrappersFor(j job) []wrapper {
	if !slices.Contains([]string{"c++", "c++-module", "c++-header"}, j.language()) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(wrappers), func(w wrapper) bool {
		for i, arg := range j[:len(j)-1] {
			if (arg == "-internal-isystem" || arg == "-isystem") && isFile(filepath.Join(j[i+1], w.name)) {
				return false
			}
		}
		return true
	})
}

// runFrontEnd runs a job that reads source, with the wrappers in place.
func (d *driver) runFrontEnd(j job) (int, error) {
	if j.language() == "c++-cpp-output" {
		return d.runPreprocessed(j)
	}
	var paths []string
	for _, w := range wrappersFor(j) {
		folder, err := w.write()
		if err != nil {
			return 0, err
		}
		j, paths = insertOptions(j, "-isystem", folder), append(paths, filepath.Join(folder, w.name))
	}
	status, err := d.run(j)
	for _, path := range paths {
		err = errors.Join(err, forgetWrapper(j.value("-dependency-file"), path))
	}
	return status, err
}

// externTemplate matches what the wrappers would have left out of preprocessed source.
var externTemplate = regexp.MustCompile(`\bextern template class basic_string<char>;|` +
	`\bextern template (class )?__attribute__ ?\(\(__visibility__\("default"\)\)\) [^;#]*\bbasic_\w+<char\b[^;#]*;`)

func (d *driver) runPreprocessed(j job) (int, error) {
	text, err := os.ReadFile(j.source())
	if err != nil || !externTemplate.Match(text) {
		return d.run(j) // which also reads stdin, and reports a missing file
	}
	text = externTemplate.ReplaceAllFunc(text, func(match []byte) []byte { return bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n"))) })
	path := filepath.Join(d.scratch, "preprocessed.ii")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return 0, err
	}
	return d.run(j[:len(j)-1].with(path))
}

// write returns the folder to search first. The interface of a module names the headers
// that it was made from, so this one must last, and have the same date whenever it is written.
func (w wrapper) write() (string, error) {
	cache, err := rt.CacheFolder()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, fmt.Sprintf("include-%x", crc32.ChecksumIEEE([]byte(w.text))))
	path := filepath.Join(folder, w.name)
	if isFile(path) {
		return folder, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(folder, "draft-")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(w.text)
	date := time.Unix(1, 0)
	if err := errors.Join(err, draft.Chmod(0o644), draft.Close(), os.Chtimes(draft.Name(), date, date)); err != nil {
		return "", err
	}
	return folder, os.Rename(draft.Name(), path)
}

// forgetWrapper takes a wrapper out of a dependency file, which may outlast the cache.
func forgetWrapper(dependencies, path string) error {
	if info, err := os.Stat(dependencies); err != nil || !info.Mode().IsRegular() {
		return nil // there is none, or it went to a stream
	}
	content, err := os.ReadFile(dependencies)
	if err != nil {
		return err
	}
	name := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace(path)
	text := strings.NewReplacer("\n"+name+":\n", "\n", " \\\n  "+name, "", " "+name, "").Replace(string(content))
	return os.WriteFile(dependencies, []byte(text), 0o644)
}
