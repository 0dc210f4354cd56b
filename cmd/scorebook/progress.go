package main

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/scorebook/scorebook/store"
)

// A progressBar shows the task in hand, once the command has taken a noticeable time.
type progressBar struct {
	mu   sync.Mutex
	task string
	bar  *progressbar.ProgressBar
}

func (a *app) withProgress(ctx context.Context) context.Context {
	terminal, ok := a.stderr.(*os.File)
	if !ok || !term.IsTerminal(int(terminal.Fd())) {
		return ctx
	}
	start := time.Now()
	return store.WithProgress(ctx, func(p store.Progress) {
		if time.Since(start) > 300*time.Millisecond {
			a.bar.show(terminal, p)
		}
	})
}

func (b *progressBar) show(terminal *os.File, p store.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bar == nil || b.task != p.Task || p.Done < b.bar.State().CurrentNum/2 {
		b.erase()
		b.task, b.bar = p.Task, progressbar.NewOptions64(p.Total, progressbar.OptionSetWriter(terminal),
			progressbar.OptionSetDescription(visible(p.Task, "")), progressbar.OptionSetWidth(24),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = b.bar.Set64(p.Done) // a bar that cannot be drawn is no reason to stop
}

func (b *progressBar) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.erase()
}

func (b *progressBar) erase() {
	if b.bar != nil {
		_ = b.bar.Clear()
		b.bar = nil
	}
}
