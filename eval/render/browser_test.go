package render_test

import (
	"os"
	"testing"

	"github.com/scorebook/scorebook/fixtures/browser"
)

// TestInABrowser runs testdata/browser.html, which says what it checks.
func TestInABrowser(t *testing.T) {
	browser.Run(t, map[string]string{
		"/crowd": page(t, crowd(40, 30)),
		"/hub":   folderPage(t, newHub(t, 0), season, states),
		"/test":  string(must(os.ReadFile("testdata/browser.html"))),
	})
}
