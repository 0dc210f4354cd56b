//go:build linux

package store

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

var killRounds = flag.Int("kills", 15, "how many times TestKilledWriter kills the writer")

// TestMain makes the test binary a writer when the tests below start it as one.
func TestMain(m *testing.M) {
	var path, name string
	var writes int
	var limit uint64
	if _, err := fmt.Sscanf(os.Getenv("STORE_TEST_WRITER"), "%q %s %d %d", &path, &name, &writes, &limit); err != nil {
		os.Exit(m.Run())
	}
	if limit > 0 {
		signal.Ignore(syscall.SIGXFSZ)
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit}))
	}
	lender := OnDemand(path, WithTimeout(time.Minute))
	for i := range writes {
		if err := lender.Borrow(func(b *Book) error { return writeAndAcknowledge(b, name, i) }); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

const perWrite = 20

func writeAndAcknowledge(book *Book, name string, i int) error {
	var records []record.Record
	for j := range perWrite {
		records = append(records, record.Question{Key: fmt.Sprint(name, "/", i, "/", j)})
	}
	if name == "bulky" { // a write that spills
		for j := range 6 {
			records[j] = record.Evidence{Content: make([]byte, spillBytes/3), Source: fmt.Sprint(os.Getpid(), i, j)}
		}
		records[perWrite-1] = record.Question{Key: fmt.Sprint(os.Getpid(), i)}
	}
	_, err := book.Append(context.Background(), records...)
	if err == nil {
		fmt.Println(records[perWrite-1].ID())
	}
	return err
}

func writer(t *testing.T, path, name string, writes, limit int) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()))
	cmd.Env = append(os.Environ(), fmt.Sprintf("STORE_TEST_WRITER=%q %s %d %d", path, name, writes, limit))
	return cmd
}

// wantAcknowledged checks that the store is clean, holds only whole writes, and has each ID.
func wantAcknowledged(t *testing.T, path string, ids []string) (size int) {
	t.Helper()
	book := must(Open(path))
	defer book.Close()
	size = int(book.Snapshot().Size())
	wantClean(t, book, size/perWrite*perWrite)
	for _, id := range ids {
		must(book.Snapshot().Find(id))
	}
	return size
}

func TestKilledWriter(t *testing.T) {
	random, path, total := rand.New(rand.NewPCG(9, 9)), "", 0
	var acknowledged []string
	for round := range *killRounds {
		name, window := fmt.Sprint(round), 8*time.Millisecond
		switch round % 25 {
		case 0:
			path, acknowledged = filepath.Join(t.TempDir(), "b.book"), nil
		case 7:
			name, window = "bulky", 150*time.Millisecond
		}
		cmd := writer(t, path, name, 1000, 0)
		lines := bufio.NewScanner(must(cmd.StdoutPipe()))
		check(t, cmd.Start())
		for first := true; lines.Scan(); first = false {
			if acknowledged, total = append(acknowledged, lines.Text()), total+1; first {
				time.AfterFunc(time.Duration(random.Int64N(int64(window))), func() { _ = cmd.Process.Kill() })
			}
		}
		if err := cmd.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Fatalf("round %d ended with %v", round, err)
		}
		wantAcknowledged(t, path, acknowledged)
	}
	t.Logf("%d kills, %d acknowledged writes, none lost", *killRounds, total)
}

func TestSeveralProcessesAppend(t *testing.T) {
	path, outputs := filepath.Join(t.TempDir(), "b.book"), make(chan string)
	for i := range 4 {
		go func() { outputs <- string(must(writer(t, path, fmt.Sprint(i), 10, 0).Output())) }()
	}
	ids := strings.Fields(<-outputs + <-outputs + <-outputs + <-outputs)
	if size := wantAcknowledged(t, path, ids); size != 4*10*perWrite {
		t.Errorf("%d records", size)
	}
}

// A limit on the file's size stands in for a full disk, which takes root to make.
func TestFullDisk(t *testing.T) {
	for _, limit := range []int{6_000, 20_000, 200_000} {
		dir := t.TempDir()
		path := filepath.Join(dir, "b.book")
		out, err := writer(t, path, "w", 1000, limit).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !strings.Contains(string(exit.Stderr), "file too large") {
			t.Fatalf("limit %d: %v", limit, err)
		}
		ids := strings.Fields(string(out))
		if left := must(os.ReadDir(dir)); len(ids) == 0 && len(left) > 0 {
			t.Errorf("limit %d left %v", limit, left)
		}
		if size := wantAcknowledged(t, path, ids); size != len(ids)*perWrite {
			t.Errorf("limit %d: %d records after %d writes", limit, size, len(ids))
		}
		check(t, writer(t, path, "after", 1, 0).Run())
	}
}
