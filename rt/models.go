package rt

// Model names the runtime's stand-in for a function of libc or libstdc++. The stand-in has the
// function's own type, calls it, and keeps track of labels. Full bodies call it instead, unless
// their module defines the function.
func Model(name string) (replacement string, ok bool) {
	return "", false
}
