package strict

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parse returns the one document in text. Empty documents do not count.
func parse(text []byte) (*yaml.Node, *Fault) {
	if mark, n := commonestMark(text); n > maxValues {
		return nil, &Fault{Problem: fmt.Sprintf("is over the limit of %d values, counting each %q as one", maxValues, mark)}
	}
	var root *yaml.Node
	stream := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := stream.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &Fault{Problem: "is empty"}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxFault(err)
		case len(document.Content) == 0 || isNull(document.Content[0]):
			continue
		case root != nil:
			return nil, &Fault{Line: document.Line, Problem: "a second document begins, and a file holds one"}
		}
		root = document.Content[0]
	}
}

// commonestMark returns the commonest of the marks that can begin a value, and its
// count. That estimates the number of values before parsing. The parser builds the whole
// document first, at over 200 bytes for each value, so it would be too late to count afterwards.
func commonestMark(text []byte) (mark byte, n int) {
	var counts [256]int
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			counts[c]++
		case '-', ':', '?':
			if i+1 == len(text) || text[i+1] <= ' ' {
				counts[c]++
			}
		}
		if counts[c] > n {
			mark, n = c, counts[c]
		}
	}
	return mark, n
}

// syntaxFault takes the line out of the parser's message, where there is one.
func syntaxFault(err error) *Fault {
	fault := new(Fault)
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(problem, "line %d:", &fault.Line); err == nil {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	fault.Problem = fmt.Sprintf("is not YAML in UTF-8: %.200s", problem)
	return fault
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }
