package availability

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/task"
)

// maxHints bounds the folders that clients' PATHs add to the search.
const maxHints = 200

// from returns the search as a shell with another environment would make it.
func (s *searchPath) from(env proc.Env) *searchPath {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &searchPath{
		env: env, user: distinct(filepath.SplitList(env.Get("PATH"))), self: s.self,
		extra: s.extra, usual: s.usual, present: s.present, hints: s.hints, companions: maps.Clone(s.companions),
	}
}

// EnvFrom returns base with the user's added folders and the usual ones after its
// own PATH. For an agent, executable is its resolved path; otherwise it is empty.
func (c *Checker) EnvFrom(base proc.Env, executable string) proc.Env {
	c.awaitScan()
	search := c.search.from(base)
	if executable != "" {
		search.inspect(executable)
	}
	return search.environment(executable)
}

// Hint adds the folders of a client's PATH to the end of the search for agents,
// so that one which is installed nowhere else is found. No program gets them.
func (c *Checker) Hint(path string) {
	if !c.search.addHints(filepath.SplitList(path)) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.checks {
		if k.result.Status == task.AgentUnavailable && k.result.Path == "" {
			c.begin(k.info, nil)
		}
	}
}

func (s *searchPath) addHints(folders []string) (added bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, folder := range distinct(folders) {
		// A project's own copy of a CLI is for that project.
		if filepath.IsAbs(folder) && !strings.Contains(folder, "node_modules") && !slices.Contains(s.hints, folder) && len(s.hints) < maxHints {
			s.hints = append(slices.Clip(s.hints), folder)
			added = true
		}
	}
	return added
}

func (s *searchPath) hinted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hints
}

// ResolveFrom is [Checker.Resolve] for a task whose environment is env. The agent
// on its PATH comes before the one that the engine finds by itself.
func (c *Checker) ResolveFrom(ctx context.Context, id task.AgentID, env proc.Env) (task.Availability, error) {
	usual, err := c.Resolve(ctx, id)
	k, _ := c.latest(id)
	if err != nil || k == nil || k.info.Scripted {
		return usual, err
	}
	search := c.search.from(env)
	found, err := patiently(ctx, c, func() discovery { return search.launchers(k.info, k.chosen) })
	if err != nil {
		return usual, ctx.Err()
	}
	for _, l := range found.launchers {
		// What failed for the engine may work with this PATH, which can have a newer Node.js or a version manager.
		if l.path == usual.Path && (usual.Status == task.AgentAvailable || l.env.Get("PATH") == c.Env(l.path).Get("PATH")) {
			break
		}
		result, stranger := c.probeOnce(ctx, k, l)
		if !stranger {
			return result, ctx.Err()
		}
	}
	return usual, ctx.Err()
}

// probed is the outcome of a probe.
type probed struct {
	result   task.Availability
	stranger bool
}

// probeOnce probes a launcher with a shell's PATH. The result stands until the
// file changes or the agent is checked again.
func (c *Checker) probeOnce(ctx context.Context, k *check, l launcher) (result task.Availability, stranger bool) {
	key := l.path + "\x00" + l.env.Get("PATH")
	if file, err := os.Stat(l.path); err == nil {
		key += fmt.Sprint("\x00", file.ModTime(), file.Size())
	}
	select {
	case k.probing <- struct{}{}:
		defer func() { <-k.probing }()
	case <-ctx.Done():
		return task.Availability{}, false
	}
	if known, ok := k.elsewhere[key]; ok {
		return known.result, known.stranger
	}
	result, stranger = c.probe(ctx, k, l)
	if ctx.Err() == nil {
		k.elsewhere[key] = probed{result, stranger}
	}
	return result, stranger
}
