package checkout

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

const ownVenvAdvice = "Give each worktree its own, with a set-up command such as `python3 -m venv .venv && .venv/bin/pip install -e .`."

// settingsFiles, at the top of a worktree, can tell a tool where to find code.
var settingsFiles = []string{
	".env*", "go.work", "go.mod", "package.json", ".npmrc", "tsconfig.json", "Cargo.toml", ".cargo/config*", "Gemfile", ".bundle/config",
	"pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg", "Makefile", "*.mk", "justfile", "CMakeCache.txt", "*/CMakeCache.txt",
}

var (
	wordBreak    = regexp.MustCompile("[\\s;&|()<>\"'`=:]+")
	homeMention  = regexp.MustCompile(`\B~/`)
	commentLine  = regexp.MustCompile(`(?m)^\s*(#[^!]|//).*$`)
	variableUsed = regexp.MustCompile(`\$\{?\w+\}?`)
)

func refusal(cause, advice string) error {
	return task.Refuse(task.CodeInvalid, "A check would run code from outside the worktree, and so prove nothing: %s. %s", task.OneLine(cause, 600), advice)
}

// ForCheck returns the environment of a check, given the one from [Guard.Redirect].
// It refuses if the check could still reach a checkout's code.
func (g Guard) ForCheck(env proc.Env, command string) (proc.Env, error) {
	command = expand(strings.ReplaceAll(command, `\ `, " "), env)
	if err := g.refuseCommand(command); err != nil {
		return nil, err
	}
	var venvs []string
	for _, p := range g.Projects {
		own, err := g.refuseWorktree(p.Worktree, env)
		if err != nil {
			return nil, err
		}
		venvs = append(venvs, own...)
	}
	if err := g.refuseNodePath(env); err != nil {
		return nil, err
	}
	env, err := g.keepPythonOff(env, venvs, command)
	if err != nil {
		return nil, err
	}
	env, err = g.replaceLinkedPrograms(env)
	if err != nil {
		return nil, err
	}
	return env, g.refuseScripts(command, env)
}

// expand fills in ~ and the variables that env has, much as a shell would.
func expand(text string, env proc.Env) string {
	text = homeMention.ReplaceAllLiteralString(text, env.Home()+"/")
	return variableUsed.ReplaceAllStringFunc(text, func(used string) string {
		name := strings.Trim(used, "${}")
		if value := env.Get(name); filepath.IsAbs(value) {
			return value
		}
		return used
	})
}

// mayRun tells what a command could run or import from the data that it may read.
func (r reference) mayRun() bool {
	return r.isCode() || r.isDependency() || isVenv(filepath.Join(r.checkout, r.parts()[0]))
}

func (g Guard) refuseCommand(command string) error {
	var named []reference
	for _, m := range g.mentions(command) {
		named = append(named, m.reference)
	}
	for _, word := range wordBreak.Split(command, -1) {
		if r, ok := g.locate(filepath.Join(g.Dir, word)); ok && strings.HasPrefix(word, "..") {
			named = append(named, r)
		}
	}
	if at := slices.IndexFunc(named, reference.mayRun); at >= 0 {
		return refusal("the command names "+named[at].path(), "Write the path from the project's top instead, since a check starts there.")
	}
	return nil
}

// refuseScripts reads the scripts that a command names, in the worktree or on PATH.
func (g Guard) refuseScripts(command string, env proc.Env) error {
	words := wordBreak.Split(command, -1)
	folder := g.Dir
	for i, word := range words {
		if i > 0 && words[i-1] == "cd" {
			folder = relativeTo(folder, word)
		}
		for _, file := range slices.Compact([]string{relativeTo(g.Dir, word), relativeTo(folder, word), findProgram(env, word)}) {
			text := readText(file)
			if _, ours := inside(g.StandIns, file); ours || !strings.HasPrefix(text, "#!") && filepath.Ext(file) != ".sh" {
				continue
			}
			if err := g.refuseText(file, text, env); err != nil {
				return err
			}
			// A program of some virtual environment that is not on PATH, such as pipx makes.
			venv := filepath.Dir(filepath.Dir(resolve(file)))
			if _, inCheckout := g.locate(venv); isVenv(venv) && !inCheckout {
				if found := g.checkoutCodeIn(sitesOf(venv)); found != "" {
					return refusal(word+" imports your checkout, through "+found, ownVenvAdvice)
				}
			}
		}
		// The same for a Python that is named by its path.
		if venv := filepath.Dir(filepath.Dir(word)); filepath.IsAbs(word) && isVenv(venv) {
			if found := g.checkoutCodeIn(sitesOf(venv)); found != "" {
				return refusal(word+" imports your checkout, through "+found, ownVenvAdvice)
			}
		}
	}
	return nil
}

func findProgram(env proc.Env, word string) string {
	if word == "" || strings.ContainsAny(word, `/\`) {
		return ""
	}
	return availability.FindTool(env, word)
}

// refuseText refuses a script or a settings file that names a checkout's code. It quotes none of the file.
func (g Guard) refuseText(file, text string, env proc.Env) error {
	for _, m := range g.mentions(expand(commentLine.ReplaceAllString(text, ""), env)) {
		if m.mayRun() && !m.isDependency() {
			return refusal(g.short(file)+" names "+m.path(), "Make that path relative to the project's top, in the worktree and in your checkout.")
		}
	}
	return nil
}

// short gives a path from the worktree's top, if it is inside.
func (g Guard) short(path string) string {
	if inner, ok := inside(g.Dir, path); ok {
		return filepath.ToSlash(inner)
	}
	return path
}

// refuseWorktree looks for what was copied or linked from a checkout. It returns the worktree's virtual environments.
func (g Guard) refuseWorktree(top string, env proc.Env) (venvs []string, err error) {
	for _, pattern := range settingsFiles {
		for _, file := range glob(top, pattern) {
			// direnv's file is not read in a worktree, and an example by nothing.
			if name := filepath.Base(file); name != ".envrc" && !strings.HasSuffix(name, ".example") {
				err = cmp.Or(err, g.refuseText(file, readText(file), env))
			}
		}
	}
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(top, func(path string, entry os.DirEntry, unreadable error) error {
		// Leaving a link's folder out would leave out the rest of the folder that holds the link.
		done := error(nil)
		if unreadable != nil || !entry.IsDir() && !isLink(entry) {
			return nil //nolint:nilerr // What Drover cannot read, a check cannot run.
		}
		if entry.IsDir() {
			done = filepath.SkipDir
		}
		switch {
		case entry.Name() == ".git":
			return done
		case entry.Name() == "node_modules":
			return cmp.Or(g.refuseNodeModules(path), done)
		case path != top && isVenv(path):
			venvs = append(venvs, path)
			return cmp.Or(g.refuseVenv(path), done)
		case isLink(entry):
			if r, ok := g.locateExactly(target(path)); ok && r.isCode() {
				return refusal(g.short(path)+" is a link to "+r.path(), "Copy or build it in the worktree instead.")
			}
		}
		return nil
	})
	return venvs, err
}

// refuseVenv refuses a virtual environment in the worktree that is a copy of the checkout's, or a link to it.
func (g Guard) refuseVenv(venv string) error {
	if found := g.checkoutCodeIn(sitesOf(venv)); found != "" {
		return refusal(g.short(venv)+" imports your checkout, through "+g.short(found), ownVenvAdvice)
	}
	// A copy's scripts start the original's Python, and its activate script the original.
	for _, script := range glob(programsOf(venv), "*") {
		lines := strings.SplitN(readText(script), "\n", 3)
		for _, m := range g.mentions(strings.Join(lines[:min(len(lines), 2)], "\n")) {
			if g.checkoutCodeIn(sitesOf(filepath.Dir(filepath.Dir(m.path())))) != "" {
				return refusal(g.short(script)+" starts "+m.path()+", which imports your checkout", ownVenvAdvice)
			}
		}
	}
	return nil
}

// refuseNodeModules refuses packages that `npm link` or a workspace has linked to a checkout.
func (g Guard) refuseNodeModules(folder string) error {
	for _, scope := range append(glob(folder, "@*"), folder, filepath.Join(folder, ".bin")) {
		for _, link := range links(scope) {
			if r, ok := g.locateExactly(target(link)); ok && !r.isDependency() {
				return refusal(g.short(link)+" is a link to "+r.path(), "Install the packages in each worktree, with a set-up command such as `npm ci`, and unlink that one.")
			}
		}
	}
	return nil
}

// refuseNodePath looks where Node.js does when the worktree lacks a package.
func (g Guard) refuseNodePath(env proc.Env) (err error) {
	folders := append(filepath.SplitList(env.Get("NODE_PATH")), filepath.Join(env.Home(), ".node_modules"))
	for above := filepath.Dir(g.Dir); above != filepath.Dir(above); above = filepath.Dir(above) {
		folders = append(folders, filepath.Join(above, "node_modules"))
	}
	for _, folder := range folders {
		err = cmp.Or(err, g.refuseNodeModules(relativeTo(g.Dir, folder)))
	}
	return err
}

// keepPythonOff deals with a checkout that is installed where no stand-in can be
// made: in conda's, pyenv's or the system's Python, or in the user's own packages.
func (g Guard) keepPythonOff(env proc.Env, venvs []string, command string) (proc.Env, error) {
	inUserSite := ""
	if env.Get("PYTHONNOUSERSITE") == "" {
		inUserSite = g.checkoutCodeIn(userSites(env))
	}
	found := inUserSite
	through := map[string]string{}
	for _, folder := range pathOf(env) {
		through[folder] = g.checkoutCodeIn(g.sitesBehind(folder, env))
		found = cmp.Or(found, through[folder])
	}
	for _, folder := range filepath.SplitList(env.Get("PYTHONPATH")) {
		if linked := g.installedIn(relativeTo(g.Dir, folder)); linked != "" {
			return nil, refusal("PYTHONPATH leads to your checkout, through "+linked, ownVenvAdvice)
		}
	}
	if found == "" {
		return env, nil
	}
	// An isolated Python in front of the others sees none of that.
	if at := slices.IndexFunc(venvs, isIsolated); at >= 0 {
		env = withFirstOnPath(env, programsOf(venvs[at])).With("VIRTUAL_ENV=" + venvs[at])
	}
	python := filepath.Dir(cmp.Or(findProgram(env, "python3"), findProgram(env, "python")))
	if !isIsolated(filepath.Dir(python)) || through[python] != "" {
		return nil, refusal("Python imports your checkout, through "+cmp.Or(through[python], found), ownVenvAdvice)
	}
	for _, word := range wordBreak.Split(command, -1) {
		program := findProgram(env, word)
		if folder := filepath.Dir(program); through[folder] != "" && (filepath.Base(folder) == "shims" || isPythonScript(program)) {
			return nil, refusal(program+" imports your checkout, through "+through[folder], "Install "+word+" in "+g.short(filepath.Dir(python))+" too.")
		}
	}
	if inUserSite != "" {
		env = env.With("PYTHONNOUSERSITE=1")
	}
	return env, nil
}

// replaceLinkedPrograms covers each program on PATH that is a link into a checkout, as
// `npm link` makes, with one that starts the worktree's. It fails if the worktree has none.
func (g Guard) replaceLinkedPrograms(env proc.Env) (proc.Env, error) {
	if runtime.GOOS == "windows" {
		return env, nil
	}
	launchers := map[string]string{}
	var key strings.Builder
	folders := realFolders{}
	for _, folder := range pathOf(env) {
		for _, link := range links(folder) {
			r, ok := g.locateExactly(folders.target(link))
			_, ours := inside(g.StandIns, link)
			if ok && !ours && !r.isDependency() && findProgram(env, filepath.Base(link)) == link {
				launchers[filepath.Base(link)] = r.counterpart()
				key.WriteString(link + "\x00" + r.counterpart() + "\x00")
			}
		}
	}
	if len(launchers) == 0 {
		return env, nil
	}
	folder, err := g.standIn(key.String(), func(draft, _ string) error {
		err := os.Mkdir(filepath.Join(draft, "bin"), 0o700)
		for name, program := range launchers {
			err = errors.Join(err, writeLauncher(filepath.Join(draft, "bin", name), program))
		}
		return err
	})
	return withFirstOnPath(env, filepath.Join(folder, "bin")), err
}
