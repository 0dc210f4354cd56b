package main

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

var kills = flag.Int("kills", 12, "of a benchmark's server, and as many of its tick")

// An arena is a benchmark run by the real command. It has asked a question a day for 60 days, and the last 20 are open.
type arena struct {
	testing.TB
	dir, source string
	first       time.Time
}

func newArena(t testing.TB, entrants int) *arena {
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"id":"x","market_data":{"current_price":{"usd":11}}}`) // The tick may have been killed.
	}))
	t.Cleanup(source.Close)
	a := &arena{TB: t, dir: t.TempDir(), source: source.URL, first: time.Now().UTC().AddDate(0, 0, -59)}
	list := "entrants:\n"
	for i := range entrants {
		list += fmt.Sprintf("  - {name: e%d, type: agent, token_sha256: %x}\n", i, sha256.Sum256([]byte(tokenOf(i))))
	}
	a.write("entrants.yaml", list)
	a.write("t.yaml", "{name: t, text: Up, category: c, every: day, start: "+a.first.Format(time.DateOnly)+
		", deadline: 21d, observation: 22d, resolution: 23d, source: coingecko, series: x, above: 10, rule: binary-brier-v1, min_predictions: 1}")
	a.run(0, "checkpoint", "keygen", "example.org/arena", "arena")
	a.run(0, "benchmark", "tick", "t.yaml", "--offline", "--now", a.first.Format(time.DateOnly))
	return a
}

func tokenOf(entrant int) string { return fmt.Sprint("token-of-", entrant) }

func (a *arena) write(name, text string) {
	must(0, os.WriteFile(filepath.Join(a.dir, name), []byte(text), 0o600))
}

func (a *arena) open(i int) string {
	return "t/" + a.first.AddDate(0, 0, 40+i%20).Format(time.DateOnly)
}

func (a *arena) command(args ...string) *exec.Cmd {
	c := exec.CommandContext(a.Context(), "scorebook", args...)
	c.Dir, c.Env = a.dir, append(os.Environ(), "SCOREBOOK_STORE=s.book", "SCOREBOOK_TOKEN="+tokenOf(0))
	return c
}

func (a *arena) run(status int, args ...string) string {
	a.Helper()
	c := a.command(args...)
	out, _ := c.CombinedOutput()
	if c.ProcessState.ExitCode() != status {
		a.Fatalf("%v: status %d, want %d\n%s", args, c.ProcessState.ExitCode(), status, out)
	}
	return string(out)
}

func (a *arena) tick() *exec.Cmd {
	return a.command("benchmark", "tick", "t.yaml", "--source-url", "coingecko="+a.source, "--source-interval", "coingecko=1ms")
}

func (a *arena) serve() (url string, kill func()) {
	c := a.command("benchmark", "serve", "--listen", "127.0.0.1:0", "--entrants", "entrants.yaml", "--key", "arena.key")
	out := must(c.StdoutPipe())
	must(0, c.Start())
	line := must(bufio.NewReader(out).ReadString('\n'))
	return strings.TrimSpace(strings.TrimPrefix(line, "serving ")), func() { killAndWait(c) }
}

func killAndWait(c *exec.Cmd) {
	_ = c.Process.Kill() // It may have ended.
	_ = c.Wait()
}

func TestAReceiptConvictsAnOperatorWhoDropsTheForecast(t *testing.T) {
	a := newArena(t, 1)
	must(0, a.tick().Run())
	url, kill := a.serve()
	a.run(0, "benchmark", "submit", url, a.open(0), "0.7", "--public-key", "arena.pub", "-o", "mine.receipt")
	a.run(1, "benchmark", "submit", url, a.open(0), "0.8", "-o", "mine.receipt")
	a.run(1, "benchmark", "submit", url, "t/"+a.first.Format(time.DateOnly), "0.7")
	kill()
	a.run(3, "benchmark", "submit", url, a.open(0), "0.7")
	if out := a.run(0, "prove", "check", "mine.receipt", "--public-key", "arena.pub"); !strings.Contains(out, a.open(0)) {
		t.Error(out)
	}
	a.run(3, "prove", "check", "mine.receipt")
	edited := strings.Replace(string(must(os.ReadFile(filepath.Join(a.dir, "mine.receipt")))), `"probability": 0.7`, `"probability": 0.9`, 1)
	a.write("edited.receipt", edited)
	a.run(1, "prove", "check", "edited.receipt")
	a.run(1, "verify", "--checkpoint", "edited.receipt", "--public-key", "arena.pub")
	a.run(0, "checkpoint", "keygen", "example.org/arena", "other")
	a.run(1, "prove", "check", "mine.receipt", "--public-key", "other.pub")
	a.run(0, "verify", "--checkpoint", "mine.receipt", "--public-key", "arena.pub")
	a.run(0, "fork", "dropped.book", "--before", "last")
	if out := a.run(1, "verify", "dropped.book", "--checkpoint", "mine.receipt", "--public-key", "arena.pub"); !strings.Contains(out, "checkpoint_mismatch") {
		t.Error(out)
	}
}

func TestKillingTheServerAndTheTickLosesAndDoublesNothing(t *testing.T) {
	const entrants = 8
	a, random := newArena(t, entrants), rand.New(rand.NewPCG(1, 1))
	receipts := make([][]proof.Receipt, entrants)
	// Each entrant repeats its next forecast until that is acknowledged.
	submitUntilRefused := func(url string, most int) {
		var group sync.WaitGroup
		for i := range entrants {
			group.Go(func() {
				for range most {
					n := len(receipts[i])
					receipt, err := benchmark.Submit(t.Context(), url, tokenOf(i), benchmark.Submission{Question: a.open(n), Probability: float64(n) / 1e4})
					if err != nil {
						return
					}
					receipts[i] = append(receipts[i], receipt)
				}
			})
		}
		group.Wait()
	}
	for range *kills {
		url, kill := a.serve()
		tick := a.tick()
		must(0, tick.Start())
		var killers sync.WaitGroup
		for _, stop := range []func(){kill, func() { killAndWait(tick) }} {
			after := time.Duration(random.IntN(120)) * time.Millisecond
			killers.Go(func() {
				time.Sleep(after)
				stop()
			})
		}
		submitUntilRefused(url, 50)
		killers.Wait()
	}
	must(0, a.tick().Run())
	url, kill := a.serve()
	submitUntilRefused(url, 1)
	kill()
	a.run(0, "verify")
	a.run(0, "reproduce", "--all")
	a.checkLog(receipts)
}

func (a *arena) checkLog(receipts [][]proof.Receipt) {
	book := must(store.Read(a.Context(), filepath.Join(a.dir, "s.book")))
	defer book.Close()
	log, acknowledged := book.Snapshot(), 0
	for _, own := range receipts {
		for _, receipt := range own {
			must(log.Pinned(must(receipt.Check()).Prefix))
			acknowledged++
		}
	}
	kinds := map[record.Kind]int{}
	for entry, err := range log.Scan(a.Context(), store.Query{}) {
		kinds[must(entry, err).Kind()]++
	}
	attempts := must(benchmark.Resolutions(a.Context(), log, ""))
	days := kinds[record.KindQuestion] // It is 60, unless midnight has passed.
	if acknowledged == 0 || kinds[record.KindForecast] != acknowledged || kinds[record.KindResult] != days-1 ||
		kinds[record.KindOutcome] != days-23 || len(attempts) != days-23 || attempts[0].Status != resolve.Resolved {
		a.Errorf("%d receipts and %d attempts, and the log holds %v", acknowledged, len(attempts), kinds)
	}
	a.Logf("%d receipts", acknowledged)
}

// BenchmarkReceipts has 50 clients submit as fast as their limit allows, while ticks run one after another.
func BenchmarkReceipts(b *testing.B) {
	const clients, each = 50, 100
	a := newArena(b, clients)
	must(0, a.tick().Run())
	url, kill := a.serve()
	defer kill()
	var finished atomic.Bool
	var ticking sync.WaitGroup
	ticks, sent := 0, 0
	ticking.Go(func() {
		for ; !finished.Load(); ticks++ {
			must(0, a.tick().Run())
		}
	})
	for b.Loop() {
		var group sync.WaitGroup
		for i := range clients {
			group.Go(func() {
				for n := sent; n < sent+each; {
					_, err := benchmark.Submit(b.Context(), url, tokenOf(i), benchmark.Submission{Question: a.open(n), Probability: float64(n) / 1e4})
					if errors.Is(err, benchmark.ErrUnavailable) {
						time.Sleep(50 * time.Millisecond)
						continue
					}
					must(0, err)
					n++
				}
			})
		}
		group.Wait()
		sent += each
	}
	finished.Store(true)
	ticking.Wait()
	b.ReportMetric(float64(clients*sent)/b.Elapsed().Seconds(), "receipts/s")
	b.ReportMetric(float64(ticks), "ticks")
}
