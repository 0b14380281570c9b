package crash

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ubsanCheck is one form of UBSan's messages.
type ubsanCheck struct {
	// form matches the start of the message. The names of types, which may hold any word, come after what tells forms apart.
	form string
	// name is as -fsanitize spells it.
	name string
	// handlers are the functions that report it, less "__ubsan_handle_" and any ending.
	handlers string
}

const (
	ubsanAccess = `(?:load of|store to|reference binding to|member access within|member call on|constructor call on|` +
		`downcast of|upcast of|cast to virtual base of|_Nonnull binding to|dynamic operation on) `
	arithmetic = "add_overflow sub_overflow mul_overflow negate_overflow divrem_overflow"
)

var ubsanChecks = []ubsanCheck{
	{`signed integer overflow: `, "signed-integer-overflow", arithmetic},
	{`unsigned integer overflow: `, "unsigned-integer-overflow", arithmetic},
	{`negation of \S+ cannot be represented in type .*; cast to an unsigned type`, "signed-integer-overflow", arithmetic},
	{`negation of -`, "signed-integer-overflow", arithmetic},
	{`negation of \S+ cannot be represented`, "unsigned-integer-overflow", arithmetic},
	{`division of \S+ by -1 cannot be represented`, "signed-integer-overflow", arithmetic},
	{`division by zero`, "integer-divide-by-zero", "divrem_overflow"},
	{`shift exponent \S+ is |left shift of `, "shift", "shift_out_of_bounds"},
	{`index \S+ out of bounds for type `, "bounds", "out_of_bounds"},
	{`access out of bounds`, "local-bounds", "local_out_of_bounds"},
	{ubsanAccess + `null pointer of type `, "null", "type_mismatch"},
	{ubsanAccess + `misaligned address `, "alignment", "type_mismatch alignment_assumption"},
	{`assumption of \S+ byte alignment `, "alignment", "type_mismatch alignment_assumption"},
	{ubsanAccess + `address \S+ with insufficient space `, "object-size", "type_mismatch"},
	{ubsanAccess + `address \S+ which does not point to an object `, "vptr", "dynamic_type_cache_miss"},
	{`null pointer passed as argument `, "nonnull-attribute", "nonnull_arg nullability_arg"},
	{`null pointer returned from function `, "returns-nonnull-attribute", "nonnull_return nullability_return"},
	{`applying (?:non-)?zero offset |pointer index expression with base |(?:addition|subtraction) of unsigned offset `,
		"pointer-overflow", "pointer_overflow"},
	{`(?:value )?\S+ is outside the range of representable values `, "float-cast-overflow", "float_cast_overflow"},
	{`implicit conversion from type `, "implicit-conversion", "implicit_conversion"},
	{`load of value \S+ which is not a valid value for type (?:'[^']*' \(aka )?'(?:const |volatile )*(?:bool|_Bool)'`, "bool", "load_invalid_value"},
	{`load of value \S+ which is not a valid value for type `, "enum", "load_invalid_value"},
	{`variable length array bound evaluates to `, "vla-bound", "vla_bound_not_positive"},
	{`execution reached (?:an unreachable program point|a __builtin_unreachable)`, "unreachable", "builtin_unreachable"},
	{`execution reached the end of a value-returning function`, "return", "missing_return"},
	{`call to function .* through pointer to incorrect function type `, "function", "function_type_mismatch"},
	{`passing zero to |assumption is violated`, "builtin", "invalid_builtin"},
	{`control flow integrity check for type `, "cfi", "cfi_"},
}

var ubsanForms = sync.OnceValue(func() (forms []*regexp.Regexp) {
	for _, check := range ubsanChecks {
		forms = append(forms, regexp.MustCompile(`^(?:`+check.form+`)`))
	}
	return forms
})

// checkOf names the check that prints a message, or returns "".
func checkOf(message string) string {
	if i := slices.IndexFunc(ubsanForms(), func(form *regexp.Regexp) bool { return form.MatchString(message) }); i >= 0 {
		return ubsanChecks[i].name
	}
	return ""
}

// ReportedBy says whether a function is the handler of the report's check of UBSan. Any may be that of an unknown check.
func (r *Report) ReportedBy(function string) bool {
	handler, ok := strings.CutPrefix(function, "__ubsan_handle_")
	i := slices.IndexFunc(ubsanChecks, func(check ubsanCheck) bool { return check.name == r.Name })
	return ok && (i < 0 || slices.ContainsFunc(strings.Fields(ubsanChecks[i].handlers), func(name string) bool {
		return strings.HasPrefix(handler, name)
	}))
}
