package words_test

import (
	"testing"

	"github.com/scorebook/scorebook/internal/words"
)

func TestTextStaysText(t *testing.T) {
	for _, test := range []struct{ text, markdown, latex string }{
		{"plain name", "plain name", "plain name"},
		{"a|b_c", `a\|b\_c`, `a\textbar{}b\_c`},
		{"<b>&", "&#60;b&#62;&#38;", `\textless{}b\textgreater{}\&`},
		{"[x](y)", `\[x\](y)`, `{[}x{]}(y)`},
		{`\input{x}`, `\\input{x}`, `\textbackslash{}input\{x\}`},
		{"^^5c 50%", "^^5c 50%", `\textasciicircum{}\textasciicircum{}5c 50\%`},
		{"two\n# lines", `two \# lines`, `two \# lines`},
		{"Jose\u0301", "Jose\u0301", "José"},
		{"中", "中", `\ifdefined\Umathcode 中\else{[}U+4E2D{]}\fi{}`},
	} {
		if markdown, latex := words.Markdown(test.text), words.LaTeX(test.text); markdown != test.markdown || latex != test.latex {
			t.Errorf("%q is %s in Markdown, and %s in LaTeX", test.text, markdown, latex)
		}
	}
}
