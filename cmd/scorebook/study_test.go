package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
)

const studyKey = "sk-test-0123456789abcdef"

// A studyLab is a folder, a store and a provider, for running the real command.
type studyLab struct {
	*testing.T
	dir, provider string
	calls         atomic.Int64
	stallAt       int64 // the call that never ends
	stalled       chan struct{}
}

func newStudyLab(t *testing.T, tasks string, stallAt int64) *studyLab {
	lab := &studyLab{T: t, dir: t.TempDir(), stallAt: stallAt, stalled: make(chan struct{})}
	server := httptest.NewServer(lab)
	t.Cleanup(server.Close)
	lab.provider = server.URL
	tasks, err := filepath.Abs(tasks)
	lab.check(err)
	lab.run("import", tasks)
	return lab
}

var listedOutcome = regexp.MustCompile(`(?m)^- (.+)$`)

// ServeHTTP fails every third call, and otherwise favours the first outcome.
func (l *studyLab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Messages []struct{ Content string } }
	body, _ := io.ReadAll(r.Body)
	if json.Unmarshal(body, &request) != nil || r.Header.Get("Authorization") != "Bearer "+studyKey {
		http.Error(w, "bad request or key", http.StatusUnauthorized)
		return
	}
	switch n := l.calls.Add(1); {
	case n == l.stallAt:
		close(l.stalled)
		<-r.Context().Done()
	case n%12 == 0:
		http.Error(w, `{"error":{"code":503,"message":"overloaded, `+studyKey+`"}}`, http.StatusServiceUnavailable)
	case n%12 == 3:
		_, _ = io.WriteString(w, `{"error":{"code":502,"message":"no provider for `+studyKey+`"}}`)
	case n%12 == 6:
		_, _ = io.WriteString(w, "\n   \n")
	case n%12 == 9:
		_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"length","message":{"content":"{\"prob"}}],"usage":{"cost":0.001}}`)
	default:
		labels, odds := listedOutcome.FindAllStringSubmatch(request.Messages[1].Content, -1), map[string]float64{}
		for _, label := range labels {
			odds[label[1]] = 0.5 / float64(len(labels))
		}
		odds[labels[0][1]] += 0.5
		content, _ := json.Marshal(map[string]map[string]float64{"probabilities": odds})
		_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%q}}],"usage":{"cost":0.001}}`, content)
	}
}

func (l *studyLab) check(err error) {
	if l.Helper(); err != nil {
		l.Fatal(err)
	}
}

func (l *studyLab) command(args ...string) *exec.Cmd {
	c := exec.CommandContext(l.Context(), "scorebook", append(args, "--json")...)
	c.Dir, c.Env = l.dir, append(os.Environ(), "SCOREBOOK_STORE=s.book", "MODEL_KEY="+studyKey, "TOKEN=open-sesame")
	return c
}

func (l *studyLab) run(args ...string) []byte {
	l.Helper()
	var stderr bytes.Buffer
	c := l.command(args...)
	c.Stderr = &stderr
	out, err := c.Output()
	if err != nil || strings.Contains(string(out)+stderr.String(), studyKey) {
		l.Fatalf("scorebook %v failed (%v) or printed the key:\n%s%s", args, err, out, &stderr)
	}
	return out
}

func (l *studyLab) register(protocol string) {
	l.check(os.WriteFile(filepath.Join(l.dir, "p.yaml"), []byte(protocol), 0o600))
	l.run("study", "register", "p.yaml")
}

func (l *studyLab) tally(args ...string) study.Tally {
	var status struct{ Total study.Tally }
	l.check(json.Unmarshal(l.run(args...), &status))
	return status.Total
}

// requireNoKey reads each record, since the file's bytes may be compressed.
func (l *studyLab) requireNoKey(name string) {
	book, err := store.Read(l.Context(), filepath.Join(l.dir, name))
	l.check(err)
	defer book.Close()
	masked := false
	for entry, err := range book.Snapshot().Scan(l.Context(), store.Query{}) {
		if l.check(err); bytes.Contains(entry.Data, []byte(studyKey)) || bytes.Contains(entry.Data, []byte("open-sesame")) {
			l.Errorf("record %d of %s holds a secret", entry.Position, name)
		}
		masked = masked || bytes.Contains(entry.Data, []byte("[secret]"))
	}
	if !masked {
		l.Errorf("%s lacks the errors in which the provider repeated the key", name)
	}
}

func TestStudyKilledHalfWay(t *testing.T) {
	t.Run("synthetic", func(t *testing.T) { killAndResume(t, "../../fixtures/study/tasks.jsonl") })
	t.Run("prophet", func(t *testing.T) {
		data := os.Getenv("SCOREBOOK_REFERENCE_DATA")
		if data == "" {
			t.Skip("SCOREBOOK_REFERENCE_DATA is not set")
		}
		killAndResume(t, filepath.Join(data, "prophet", "tasks.jsonl"))
	})
}

func killAndResume(t *testing.T, tasks string) {
	lab := newStudyLab(t, tasks, 55)
	protocol, err := os.ReadFile("../../fixtures/study/protocol.yaml")
	lab.check(err)
	lab.register(strings.NewReplacer("http://127.0.0.1:8080", lab.provider, "backoff: 1s", "backoff: 1ms", "harness: true", "temperature: 0",
		"retries: 2", "retries: 0", "concurrency: 4", "concurrency: 1").Replace(string(protocol)))
	lab.calls.Store(28) // so that the 27th call stalls

	runner := lab.command("study", "run", "pilot")
	lab.check(runner.Start())
	exited := make(chan error, 1)
	go func() { exited <- runner.Wait() }()
	select {
	case <-lab.stalled:
	case err := <-exited:
		t.Fatalf("the runner ended early: %v", err)
	}
	midway := lab.tally("study", "status", "pilot") // the store is free while the runner waits
	lab.check(runner.Process.Kill())
	if <-exited; midway.Issued+midway.Failed != 26 || midway.Unfinished != 1 || midway.NotAttempted != 25 {
		t.Errorf("half-way: %+v", midway)
	}

	// Calls 29 to 80: 17 are multiples of three, of which 4 state a cost, and one was cut off by the kill.
	want := study.Tally{Cells: 52, Issued: 34, Failed: 18, Attempts: 52, Interrupted: 1, Cost: 0.038, CostUnknown: 14}
	if got := lab.tally("study", "run", "pilot"); got != want || lab.calls.Load() != 80 {
		t.Errorf("after %d calls: %+v, want %+v", lab.calls.Load()-28, got, want)
	}
	type side struct {
		Attempted, Issued int
		Coverage, Cost    float64
		Latency           float64 `json:"median_latency_ms"`
	}
	var c struct {
		A, B       side
		Conclusion string
	}
	lab.check(json.Unmarshal(lab.run("compare", "harness", "direct", "--run", "pilot", "--rule", "categorical-brier-v1", "--save"), &c))
	for _, s := range []side{c.A, c.B} {
		if s.Attempted != 26 || s.Coverage != float64(s.Issued)/26 || s.Cost <= 0 || s.Latency <= 0 || c.A.Issued+c.B.Issued != 34 || !strings.Contains(c.Conclusion, "historical") {
			t.Errorf("comparison: %+v", c)
		}
	}
	lab.run("verify")
	if out := lab.run("reproduce", "--all"); bytes.Count(out, []byte(`"status": "match"`)) != 2 {
		t.Errorf("reproduce: %s", out)
	}
	lab.run("study", "tune", "direct", "--rule", "categorical-brier-v1")
	lab.requireNoKey("s.book")
}

func TestStudyStops(t *testing.T) {
	for _, c := range []struct {
		reply, status, failed int
		cause                 string
	}{{http.StatusPaymentRequired, 1, 0, "was refused: status 402"}, {http.StatusOK, 3, 2, "2 in a row"}} {
		provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if w.WriteHeader(c.reply); c.reply == http.StatusOK && http.NewResponseController(w).Flush() == nil {
				<-r.Context().Done() // the body never comes
			}
		}))
		t.Cleanup(provider.Close)
		lab, timeout := newStudyLab(t, "../../fixtures/study/tasks.jsonl", 0), "1m"
		if c.reply == http.StatusOK {
			timeout = "200ms"
		}
		lab.register(`{name: s, mode: historical, cutoff: 2026-04-01, baseline: m,
  limits: {budget_usd: 1, reserve_usd: 0.01, concurrency: 1, transport_errors: 2, timeout: ` + timeout + `},
  arms: [{name: m, model: {name: m, url: "` + provider.URL + `"}, training_cutoff: 2025-12-31, training_source: the model card}]}`)
		runner := lab.command("study", "run", "s")
		out, _ := runner.Output()
		var got study.Status
		lab.check(json.Unmarshal(out, &got))
		if code := runner.ProcessState.ExitCode(); code != c.status || got.Total.Failed != c.failed || got.Total.NotAttempted != 26-c.failed || !strings.Contains(got.Stopped, c.cause) {
			t.Errorf("HTTP %d: exit status %d, %+v, stopped by %q", c.reply, code, got.Total, got.Stopped)
		}
	}
}

func TestStudyOfOurOwnServer(t *testing.T) {
	lab := newStudyLab(t, "../../fixtures/study/tasks.jsonl", 0)
	server := lab.command("serve", "--model", "acme/m1", "--url", lab.provider, "--key-env", "MODEL_KEY", "--calibration", "0.05,0.2",
		"--token-env", "TOKEN", "--listen", "127.0.0.1:0", "--store", "served.book")
	stdout, err := server.StdoutPipe()
	lab.check(err)
	lab.check(server.Start())
	var listening struct{ URL string }
	lab.check(json.NewDecoder(bufio.NewReader(stdout)).Decode(&listening))

	lab.register(`{name: own, mode: historical, cutoff: 2026-04-01, baseline: coin, limits: {budget_usd: 1, reserve_usd: 0.01}, arms: [{name: coin, uniform: true},
  {name: ours, endpoint: {url: "` + listening.URL + `", token_env: TOKEN}, training_cutoff: 2025-12-31, training_source: the model card}]}`)
	// Of 26 calls 8 fail, and 2 of those state a cost.
	want := study.Tally{Cells: 52, Issued: 52, Fallbacks: 8, Attempts: 52, Cost: 0.02, CostUnknown: 6}
	if got := lab.tally("study", "run", "own"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if runtime.GOOS == "windows" { // which cannot send an interrupt
		lab.check(server.Process.Kill())
		_ = server.Wait()
	} else {
		lab.check(server.Process.Signal(os.Interrupt))
		lab.check(server.Wait())
	}
	var served struct {
		Counts struct{ Candidates, Fallbacks int }
	}
	lab.check(json.Unmarshal(lab.run("evaluate", "--store", "served.book"), &served))
	if served.Counts.Candidates != 26 || served.Counts.Fallbacks != 8 {
		t.Errorf("the server logged %+v", served.Counts)
	}
	lab.requireNoKey("s.book")
	lab.requireNoKey("served.book")
}
