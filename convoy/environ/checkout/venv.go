package checkout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"drover/agents/proc"
)

// originalPackages lists, in a stand-in, the packages of the virtual environment that it
// stands for. Python reads .pth files by name, and this one must come first.
const originalPackages = "00-drover.pth"

// replaceVenvs puts a stand-in in the place of each virtual environment on PATH
// that imports a checkout's code, or lies in a checkout and not in the worktree.
func (g Guard) replaceVenvs(env proc.Env) (_ proc.Env, reads []string, err error) {
	var path []string
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		venv := filepath.Dir(folder)
		if !filepath.IsAbs(folder) || !g.needsStandIn(venv) {
			path = append(path, folder)
			continue
		}
		standIn, err := g.standIn(venv, func(draft, final string) error { return g.writeVenv(venv, draft, final) })
		if err != nil {
			return nil, nil, fmt.Errorf("The virtual environment %s cannot be pointed at the worktree: %w", venv, err)
		}
		if r, ok := g.locate(folder); ok {
			// The set-up or the agent may yet make the worktree's own.
			path = append(path, r.counterpart())
		}
		path = append(path, programsOf(standIn))
		reads = append(reads, resolve(venv))
		if active := env.Get("VIRTUAL_ENV"); active != "" && resolve(active) == resolve(venv) {
			env = env.With("VIRTUAL_ENV=" + standIn)
		}
	}
	if reads == nil {
		return env, nil, nil
	}
	return withPath(env, path), reads, nil
}

func (g Guard) needsStandIn(venv string) bool {
	if !isVenv(venv) {
		return false
	}
	if r, ok := g.locate(venv); ok {
		return !isVenv(r.counterpart())
	}
	return slices.ContainsFunc(sitesOf(venv), func(site string) bool { return g.editableIn(site) != "" })
}

// writeVenv writes a virtual environment that has the packages of another, with
// its editable installs pointing to the worktree. What pip installs there stays
// there: it takes the other's packages for the system's, and leaves them alone.
func (g Guard) writeVenv(venv, draft, final string) error {
	err := os.WriteFile(filepath.Join(draft, "pyvenv.cfg"), []byte(readText(filepath.Join(venv, "pyvenv.cfg"))), 0o600)
	for _, site := range sitesOf(venv) {
		inner, _ := inside(venv, site)
		own := filepath.Join(draft, inner)
		err = errors.Join(err, os.MkdirAll(own, 0o700))
		// Python does not follow the .pth files of a folder that is merely listed.
		err = errors.Join(err, os.WriteFile(filepath.Join(own, originalPackages), []byte(site+"\n"), 0o600))
		for _, hook := range importHooks(site) {
			if filepath.Base(hook) != originalPackages {
				err = errors.Join(err, os.WriteFile(filepath.Join(own, filepath.Base(hook)), []byte(g.rewriteHook(hook)), 0o600), g.copyEggInfo(hook, own))
			}
		}
	}
	err = errors.Join(err, os.MkdirAll(programsOf(draft), 0o700))
	for _, program := range glob(programsOf(venv), "*") {
		err = errors.Join(err, writeProgram(program, filepath.Join(programsOf(draft), filepath.Base(program)), final))
	}
	return err
}

// copyEggInfo copies what `setup.py develop` leaves beside the source, where Git
// ignores it. Without it a package has no version and no entry points.
func (g Guard) copyEggInfo(hook, site string) (err error) {
	for _, m := range g.mentions(hookText(hook)) {
		for _, info := range glob(m.path(), "*.egg-info/PKG-INFO") {
			from := filepath.Dir(info)
			if to := filepath.Join(site, filepath.Base(from)); !exists(to) {
				err = errors.Join(err, os.CopyFS(to, os.DirFS(from)))
			}
		}
	}
	return err
}

// rewriteHook leaves the lines alone that name installed packages, which no worktree has.
func (g Guard) rewriteHook(hook string) string {
	lines := strings.Split(hookText(hook), "\n")
	for i, line := range lines {
		if slices.ContainsFunc(g.mentions(line), func(m mention) bool { return !m.isDependency() }) {
			lines[i] = g.rewrite(line)
		}
	}
	return strings.Join(lines, "\n")
}

// writeProgram writes the stand-in's version of one of a virtual environment's programs.
func writeProgram(program, to, standIn string) error {
	name := strings.ToLower(filepath.Base(program))
	switch {
	case strings.HasPrefix(name, "activate"), runtime.GOOS == "windows" && !strings.HasPrefix(name, "python"):
		// These have the original's path in them, on Windows inside an .exe.
		return nil
	case runtime.GOOS == "windows":
		launcher, err := os.ReadFile(program)
		return errors.Join(err, os.WriteFile(to, launcher, 0o700))
	case isPythonScript(program):
		return writeLauncher(to, filepath.Join(programsOf(standIn), "python"), program)
	}
	return os.Symlink(resolve(program), to)
}

// isPythonScript also knows the three lines that pip writes when Python's path is long or has a space.
func isPythonScript(program string) bool {
	lines := strings.SplitN(readText(program), "\n", 3)
	if len(lines) < 3 || !strings.HasPrefix(lines[0], "#!") {
		return false
	}
	return strings.Contains(lines[0], "python") || strings.HasPrefix(lines[1], "'''exec'")
}
