package runner

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/api"
)

// Config is what a [Pool] needs. Its caller must hold the data folder's lock.
type Config struct {
	Home api.Home
	// Self is the path of the drover command, and Env the runner's environment, which no agent gets.
	Self string
	Env  proc.Env
}

// Pool is an engine's runners: its own, and those that earlier engines left running.
type Pool struct {
	cfg Config
	// starting lets one caller at a time start a runner.
	starting sync.Mutex

	mu  sync.Mutex
	own *Runner
	all []*Runner
	// inherited holds, by journal, the turns of earlier engines that nobody has claimed yet.
	inherited map[string]*Runner
}

// Left reports whether an engine went without ending its runner.
func Left(home api.Home) bool {
	entries, _ := os.ReadDir(home.Runners())
	return len(entries) > 0
}

// Open finds the turns that still run, and removes what dead runners left.
func Open(cfg Config) *Pool {
	p := &Pool{cfg: cfg, inherited: map[string]*Runner{}}
	entries, _ := os.ReadDir(cfg.Home.Runners())
	for _, entry := range entries {
		r := &Runner{folder: folder(filepath.Join(cfg.Home.Runners(), entry.Name()))}
		if r.removeOnceEnded(0) {
			continue
		}
		p.all = append(p.all, r)
		journals, err := r.list()
		if err != nil {
			slog.Warn("a runner cannot be adopted", "folder", r.folder, "error", err)
		}
		for _, journal := range journals {
			p.inherited[journal] = r
		}
	}
	return p
}

// Own returns the runner for new turns. It starts one the first time, and again if that has died.
func (p *Pool) Own() (*Runner, error) {
	p.starting.Lock()
	defer p.starting.Unlock()
	p.mu.Lock()
	own := p.own
	p.mu.Unlock()
	if own != nil && own.alive() {
		return own, nil
	}
	own, err := start(p.cfg)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.own = own
	p.all = append(p.all, own)
	return own, nil
}

// Begun is [Turn.Begun], and claims nothing.
func (p *Pool) Begun(journal string) bool {
	p.mu.Lock()
	turn := Turn{runner: p.inherited[journal], journal: journal}
	p.mu.Unlock()
	return turn.Begun()
}

// Claim returns an earlier engine's turn, whether it still runs, has ended or never began.
func (p *Pool) Claim(journal string) Turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.inherited[journal]
	delete(p.inherited, journal)
	return Turn{runner: r, journal: journal}
}

// InterruptUnclaimed ends the inherited turns that no task knows of, as after a return to the database's backup.
func (p *Pool) InterruptUnclaimed() {
	p.mu.Lock()
	unclaimed := p.inherited
	p.inherited = nil
	p.mu.Unlock()
	for journal, r := range unclaimed {
		slog.Warn("interrupting a turn that no task knows of", "journal", journal)
		_, _ = r.control(context.Background(), journal, control{Halt: agents.HaltInterrupt})
	}
}

// Listens reports whether a port is a runner's.
func (p *Pool) Listens(port int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.all, func(r *Runner) bool { return port == r.endpoint.Port || port == r.endpoint.BridgePort })
}

// Close is for an engine whose turns have all ended. It returns when the runners have exited.
func (p *Pool) Close() {
	p.mu.Lock()
	all := p.all
	p.mu.Unlock()
	for _, r := range all {
		r.release()
		r.removeOnceEnded(exitPatience)
	}
}
