package text

import (
	"bytes"

	"golang.org/x/text/transform"
)

// A screen passes JSON through. It limits the nesting, and blanks NaN.
type screen struct {
	transform.NopResetter
	inString, escaped bool
	depth, lines      int
}

func (s *screen) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	n := copy(dst, src)
	for i := 0; i < n; i++ {
		switch c := src[i]; {
		case c == '\n':
			s.lines++
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString = c != '"'
			s.escaped = c == '\\'
		case c == '"':
			s.inString = true
		case c == '{' || c == '[':
			s.depth++
			if s.depth > MaxDepth {
				return i, i, errorAt(s.lines+1, "the JSON is nested deeper than the limit of %d levels", MaxDepth)
			}
		case c == '}' || c == ']':
			s.depth--
		case c == 'N' && i+3 > n && n < len(src):
			return i, i, transform.ErrShortDst
		case c == 'N' && i+3 > n && !atEOF:
			return i, i, transform.ErrShortSrc
		case c == 'N' && bytes.HasPrefix(src[i:n], []byte("NaN")):
			i += copy(dst[i:], `"" `) - 1
		}
	}
	if n < len(src) {
		err = transform.ErrShortDst
	}
	return n, n, err
}
