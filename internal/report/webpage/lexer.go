package webpage

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

const (
	keywords = `alignas alignof asm auto break case catch class co_await co_return co_yield concept const const_cast
		consteval constexpr constinit continue decltype default delete do dynamic_cast else enum explicit extern false
		for friend goto if inline mutable namespace new noexcept nullptr NULL operator override private protected public
		register reinterpret_cast requires restrict return sizeof static static_assert static_cast struct switch template
		this thread_local throw true try typedef typename typeof union using virtual volatile while`
	types = `_Bool bool char double FILE float int long short signed unsigned void`
)

// lexer has rules of its own for C and C++. Importing chroma's would parse those of every language at each start of colorgo.
var lexer = sync.OnceValue(func() chroma.Lexer {
	rules := func() chroma.Rules {
		return chroma.Rules{"root": {
			{Pattern: `^[ \t]*#[ \t]*[a-z]+`, Type: chroma.CommentPreproc},
			{Pattern: `[ \t]+|\n`, Type: chroma.Text},
			{Pattern: `//.*|/\*[\s\S]*?(?:\*/|\z)`, Type: chroma.Comment},
			{Pattern: `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'`, Type: chroma.LiteralString},
			{Pattern: `\.?[0-9](?:[eEpP][+-]|'?[\w.])*`, Type: chroma.LiteralNumber},
			{Pattern: chroma.Words("", `\b`, strings.Fields(keywords)...), Type: chroma.Keyword},
			{Pattern: chroma.Words("", `\b`, strings.Fields(types)...) + `|\w+_t\b`, Type: chroma.KeywordType},
			{Pattern: `\w+(?=[ \t]*\()`, Type: chroma.NameFunction},
			{Pattern: `\w+|.`, Type: chroma.Text},
		}}
	}
	return chroma.Coalesce(chroma.MustNewLexer(&chroma.Config{Name: "C"}, rules))
})

// tokenise returns, for each of lines, a class and a text in turn for each of its tokens.
func tokenise(lines []string) ([][]string, error) {
	tokens, err := chroma.Tokenise(lexer(), nil, strings.Join(lines, "\n"))
	if err != nil {
		return nil, err
	}
	result, line := make([][]string, len(lines)), 0
	for i := range result {
		result[i] = []string{}
	}
	for _, token := range tokens {
		for i, text := range strings.Split(token.Value, "\n") {
			if i > 0 {
				line++
			}
			if text != "" && line < len(lines) {
				result[line] = append(result[line], chroma.StandardTypes[token.Type], text)
			}
		}
	}
	return result, nil
}
