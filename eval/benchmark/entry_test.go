package benchmark_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

const fredKey = "fred/2031-01-01"

type entryRig struct {
	*rig
	url string
	key proof.PublicKey
}

func newEntryRig(t *testing.T) entryRig {
	r := newRig(t, eleven, once(resolve.FRED))
	r.tick(january(1))
	private, public, err := proof.GenerateKey("example.org/b")
	must(0, err)
	var entrants []benchmark.Entrant
	for _, name := range []string{"ana", "bo"} {
		entrants = append(entrants, benchmark.Entrant{Name: name, Type: record.Human, Family: "club", TokenHash: sha256.Sum256([]byte("token-" + name))})
	}
	server := httptest.NewServer(must(benchmark.EntryHandler(r, func() time.Time { return r.now }, entrants, private)))
	t.Cleanup(server.Close)
	return entryRig{r, server.URL, public}
}

func (r entryRig) submit(name string, p float64) (proof.Receipt, error) {
	return benchmark.Submit(r.t.Context(), r.url, "token-"+name, benchmark.Submission{Question: fredKey, Probability: p}, r.key)
}

func (r entryRig) post(token, body string) string {
	request := must(http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.url+"/forecasts", strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(0, err)
	defer response.Body.Close()
	return fmt.Sprint(response.StatusCode, " ", string(must(io.ReadAll(response.Body))))
}

func TestAnEntrantsLastForecastIsRanked(t *testing.T) {
	r := newEntryRig(t)
	var ids []record.ID
	for _, p := range []float64{0.9, 0.9, 0.2, 0.9} {
		ids = append(ids, must(r.submit("ana", p)).Proof.Record.ID())
	}
	must(r.submit("bo", 0.25))
	if ids[0] != ids[1] || ids[3] == ids[0] {
		t.Errorf("a repeat must be the same record, and a return a new one: %v", ids)
	}
	r.now = january(3)
	if _, err := r.submit("ana", 1); err == nil || !strings.Contains(err.Error(), "409") {
		t.Errorf("after the deadline: %v", err)
	}
	if must(r.submit("ana", 0.9)).Proof.Record.ID() != ids[3] {
		t.Error("a lost receipt cannot be had after the deadline")
	}
	r.config.Ranking = ranking.Spec{MinHuman: 1}
	r.tick(january(5))
	r.tick(january(6))
	var got []string
	for _, s := range r.ranking(5).Standings {
		got = append(got, fmt.Sprintf("%s %.4f %s %d", s.ID, s.MeanBrier, s.Family, s.FamilySize))
	}
	if want := "[ana 0.0100 club 2 bo 0.5625 club 2]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestRefusedSubmissionsWriteNothing(t *testing.T) {
	r := newEntryRig(t)
	size := r.Snapshot().Size()
	const start = `{"question":"` + fredKey + `"`
	for _, c := range []struct{ token, body, want string }{
		{"token-eve", start + `,"probability":0.5}`, "401"},
		{"", start + `,"probability":0.5}`, "401"},
		{"token-ana", start + `,"probability":0.5,"forecaster":"bo"}`, "403"},
		{"token-ana", `{"question":"other","probability":0.5}`, "404"},
		{"token-ana", start + `}`, "400"},
		{"token-ana", start + `,"probability":70}`, "400"},
		{"token-ana", start + `,"probability":0.5,"issued_at":"2020-01-01"}`, "400"},
		{"token-ana", start + `,"probability":0.5} {}`, "400"},
		{"token-ana", strings.Repeat(" ", 5000), "413"},
	} {
		if got := r.post(c.token, c.body); !strings.HasPrefix(got, c.want+` {"error"`) {
			t.Errorf("%.80s: got %.200s, want %s", c.body, got, c.want)
		}
	}
	got := ""
	for i := 0; i < 5000 && !strings.HasPrefix(got, "429"); i++ {
		got = r.post("token-bo", "{}")
	}
	if !strings.Contains(got, "too frequent") || r.Snapshot().Size() != size {
		t.Errorf("got %s, and %d records for %d", got, r.Snapshot().Size(), size)
	}
}

func TestUpdatesAtOnceAreEachKeptOnce(t *testing.T) {
	r := newEntryRig(t)
	size := r.Snapshot().Size()
	var group sync.WaitGroup
	for i := range 10 {
		group.Go(func() { must(r.submit("ana", float64(i)/10)) })
		group.Go(func() { must(r.submit("bo", 0.5)) })
	}
	group.Wait()
	if got := r.Snapshot().Size() - size; got != 11 {
		t.Errorf("%d records", got)
	}
}

func TestAReceiptForSomethingElseIsNoGood(t *testing.T) {
	r := newEntryRig(t)
	genuine := r.post("token-ana", `{"question":"`+fredKey+`","probability":0.25}`)[len("201 "):]
	_, otherKey, _ := proof.GenerateKey("example.org/b")
	for _, c := range []struct {
		body string
		p    float64
		key  proof.PublicKey
		good bool
	}{
		{genuine, 0.25, r.key, true}, {genuine, 0.75, r.key, false}, {genuine, 0.25, otherKey, false},
		{strings.Replace(genuine, ":0.25", ":0.75", 1), 0.75, r.key, false},
		{strings.Replace(genuine, `"text":"`, `"text":"Not: `, 1), 0.25, r.key, false},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { must(io.WriteString(w, c.body)) }))
		_, err := benchmark.Submit(t.Context(), server.URL, "token-ana", benchmark.Submission{Question: fredKey, Probability: c.p}, c.key)
		server.Close()
		if (err == nil) != c.good {
			t.Errorf("%v for %v: %v", c.good, c.p, err)
		}
	}
}

func TestFaultsInTheFileOfEntrants(t *testing.T) {
	hash := strings.Repeat("ab", 32)
	ana := "entrants:\n  - {name: ana, type: human, token_sha256: " + hash + "}\n"
	for want, text := range map[string]string{
		":3: entrants[1].name":                     ana + "  - {name: ana, type: human, token_sha256: " + strings.Repeat("cd", 32) + "}",
		":3: entrants[1].token_sha256: is another": ana + "  - {name: bo, type: human, token_sha256: " + hash + "}",
		":3: entrants[1].token_sha256: must be":    ana + "  - {name: bo, type: human, token_sha256: my-secret}",
		":3: entrants[1].token: unknown field":     ana + "  - {name: bo, type: human, token: my-secret}",
		":2: entrants[0].type":                     strings.Replace(ana, "human", "robot", 1),
	} {
		path := filepath.Join(t.TempDir(), "e.yaml")
		must(0, os.WriteFile(path, []byte(text), 0o600))
		if _, err := benchmark.ReadEntrants(path); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "my-secret") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// The count of an entrant's forecasts comes from the log, so starting the server again does not reset it.
func TestTheLimitOnUpdatesOutlastsTheServer(t *testing.T) {
	r := newEntryRig(t)
	question := must(benchmark.OpenQuestions(t.Context(), r.Snapshot(), r.now))[0].ID
	for range 99 {
		r.now = r.now.Add(time.Second)
		r.add(r.forecast(question, "ana", 0.5))
	}
	must(r.submit("ana", 0.6))
	if _, err := r.submit("ana", 0.7); err == nil || !strings.Contains(err.Error(), "limit of 100 forecasts") {
		t.Errorf("the 101st forecast: %v", err)
	}
	must(r.submit("ana", 0.6)) // A repeat still gets its receipt.
	must(r.submit("bo", 0.7))
}

// Two signed checkpoints that contradict each other would prove the operator a cheat.
func TestNoReceiptIsSignedForALogThatWasReplaced(t *testing.T) {
	r, other := newEntryRig(t), newEntryRig(t)
	must(r.submit("ana", 0.9))
	must(other.submit("bo", 0.1))
	r.Book, other.Book = other.Book, r.Book
	size := r.Snapshot().Size()
	if _, err := r.submit("ana", 0.2); !errors.Is(err, benchmark.ErrUnavailable) || r.Snapshot().Size() != size {
		t.Errorf("got %v, and %d more records", err, r.Snapshot().Size()-size)
	}
}
