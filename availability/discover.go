package availability

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/task"
)

var errTimeout = errors.New("timed out")

// patiently runs work that reads the file system. Such work cannot be
// interrupted, so it is abandoned when ctx or the checker ends, or time is up.
func patiently[T any](ctx context.Context, c *Checker, work func() T) (T, error) {
	done := make(chan T, 1)
	timeUp := c.after(Timeout)
	go func() { done <- work() }()
	var none T
	select {
	case result := <-done:
		return result, nil
	case <-timeUp:
		return none, errTimeout
	case <-ctx.Done():
		return none, ctx.Err()
	case <-c.ctx.Done():
		return none, ErrClosed
	}
}

// Candidates lists the files that may be an agent's launcher, best first,
// whatever path was chosen. It starts none of them.
func (c *Checker) Candidates(ctx context.Context, id task.AgentID) ([]string, error) {
	return c.CandidatesFrom(ctx, id, c.search.env)
}

// CandidatesFrom is [Checker.Candidates] for a task whose environment is env.
func (c *Checker) CandidatesFrom(ctx context.Context, id task.AgentID, env proc.Env) ([]string, error) {
	k, status := c.latest(id)
	switch {
	case k == nil:
		return nil, task.Refuse(task.CodeNotFound, "%s", status.Detail)
	case k.info.Scripted:
		return []string{c.self}, nil
	}
	paths, err := patiently(ctx, c, func() []string {
		c.search.rescan()
		return c.search.from(env).find(k.info, filepath.Base(unpaste(k.info.Program, env)))
	})
	if errors.Is(err, errTimeout) {
		err = task.Refuse(task.CodeInvalid, "%s", stuckSearch(k.info).Detail)
	}
	return paths, err
}

// discovery is the launchers worth probing, or else why there are none.
type discovery struct {
	launchers []launcher
	failure   task.Availability
}

func (s *searchPath) discover(info agents.Info, chosen string) discovery {
	s.rescan()
	return s.launchers(info, chosen)
}

func (s *searchPath) launchers(info agents.Info, chosen string) discovery {
	wanted := cmp.Or(chosen, unpaste(info.Program, s.env))
	var paths []string
	switch {
	case filepath.IsAbs(wanted):
		paths = programsAt(wanted)
		if len(paths) == 0 {
			return discovery{failure: notAProgram(info, wanted)}
		}
	case isRelative(wanted):
		return discovery{failure: invalid("", "%q is a relative path; give the full path of %s, or a bare program name.", wanted, info.Name)}
	default:
		paths = s.find(info, wanted)
		if len(paths) == 0 {
			return discovery{failure: notFound(info, wanted)}
		}
	}
	var found discovery
	for _, path := range paths {
		found.launchers = append(found.launchers, s.inspect(path))
	}
	return found
}

// find returns the programs of one name, each file once however many links lead to it.
func (s *searchPath) find(info agents.Info, name string) []string {
	var paths, files []string
	for _, folder := range slices.Concat(s.folders(), s.expand(info.Folders), s.hinted()) {
		// A relative folder would find whatever lies where the engine was started.
		if !filepath.IsAbs(folder) {
			continue
		}
		for _, path := range programsAt(filepath.Join(folder, name)) {
			file, _ := filepath.EvalSymlinks(path)
			file = cmp.Or(file, path)
			if !slices.Contains(files, file) {
				paths = append(paths, path)
				files = append(files, file)
			}
		}
	}
	return paths
}

// programsAt returns the program that a path names, if there is one.
func programsAt(path string) []string {
	for _, spelling := range spellings(path) {
		if isProgram(spelling) {
			return []string{spelling}
		}
	}
	return nil
}

func isProgram(path string) bool {
	file, err := os.Stat(path)
	return err == nil && !file.IsDir() && mayRun(path)
}
