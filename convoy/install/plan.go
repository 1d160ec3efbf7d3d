// Package install works out how to install or update an agent's CLI, and
// downloads those that come as one file.
package install

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

// Agent is a CLI as it stands on this computer.
type Agent struct {
	agents.Info
	agents.Installer
	// Found is what its last check found, and Env the environment that it gets.
	Found task.Availability
	Env   proc.Env
}

// Plan returns how to update the copy that was found, in the way that it was
// installed, or else how to install one. It starts nothing.
func (a Agent) Plan() (task.InstallPlan, error) {
	if !a.Found.Installed() {
		return a.fresh()
	}
	file, err := filepath.EvalSymlinks(a.Found.Path)
	if err != nil {
		return a.fresh()
	}
	plan, err := a.update(file)
	plan.Update = true
	return plan, err
}

func (a Agent) fresh() (task.InstallPlan, error) {
	switch {
	case a.Release != nil && runtime.GOOS == "windows":
		return a.download(filepath.Join(a.Env.Get("LOCALAPPDATA"), a.Program, "bin", a.Program+".exe"))
	case a.Release != nil:
		return a.download(filepath.Join(a.Env.Home(), ".local", "bin", a.Program))
	case a.Script != "" && runtime.GOOS != "windows" && availability.FindTool(a.Env, "curl") != "":
		return task.InstallPlan{Command: a.Script}, nil
	}
	return a.managed([]string{"npm", "install", "-g"}, a.Package)
}

var brewed = regexp.MustCompile(`/(?:Cellar|Caskroom)/(\w[\w.@+-]*)/`)

// managers are told apart by the folders in which they keep global packages.
var managers = []struct {
	folder  string
	command []string
}{
	{"/.bun/", []string{"bun", "add", "-g"}},
	{"/pnpm/", []string{"pnpm", "add", "-g"}},
	{"/yarn/global/", []string{"yarn", "global", "add"}},
	{"/.volta/", []string{"volta", "install"}},
}

func (a Agent) update(file string) (task.InstallPlan, error) {
	slashed := filepath.ToSlash(file)
	latest := a.Package + "@latest"
	if match := brewed.FindStringSubmatch(slashed); match != nil && match[1] != "node" && !strings.HasPrefix(match[1], "node@") {
		return a.through("brew", "upgrade", match[1])
	}
	// A file of another name, or a script, is a shim or a wrapper that others rely on.
	if name := strings.TrimSuffix(filepath.Base(file), ".exe"); a.Release != nil && (name == a.Program || name == a.Release.File) && !isScript(file) {
		return a.download(file)
	}
	for _, manager := range managers {
		if a.Package != "" && strings.Contains(slashed, manager.folder) {
			return a.through(append(manager.command, latest)...)
		}
	}
	if prefix := a.npmPrefix(file); prefix != "" {
		// Without the prefix, the npm of another Node.js would install a second copy.
		return a.managed([]string{"npm", "install", "-g", "--prefix", prefix}, latest)
	}
	switch {
	case a.Update != nil:
		return task.InstallPlan{Command: quote(append([]string{a.Found.Path}, a.Update...))}, nil
	case a.Script != "" && runtime.GOOS != "windows" && strings.HasPrefix(file, a.realHome()) && !strings.Contains(slashed, "/node_modules/"):
		return task.InstallPlan{Command: a.Script}, nil
	}
	return task.InstallPlan{}, task.Refuse(task.CodeNoProgram,
		"Drover cannot tell how %s was installed, and a second copy would not be used; update it the way you installed it, or see %s.", a.Found.Path, a.InstallURL)
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 2)
	_, _ = file.Read(start)
	return string(start) == "#!"
}

// realHome returns the home folder with links resolved, and a separator at its end.
func (a Agent) realHome() string {
	home, _ := filepath.EvalSymlinks(a.Env.Home())
	return cmp.Or(home, "~") + string(filepath.Separator)
}

// npmPrefix returns the folder under which npm installed file globally, or "".
func (a Agent) npmPrefix(file string) string {
	if a.Package == "" {
		return ""
	}
	if prefix, _, found := strings.Cut(file, "/lib/node_modules/"+a.Package+"/"); found {
		return prefix
	}
	// On Windows the launcher is a shim beside node_modules.
	if _, err := os.Stat(filepath.Join(filepath.Dir(file), "node_modules", a.Package)); err == nil && runtime.GOOS == "windows" {
		return filepath.Dir(file)
	}
	return ""
}

func (a Agent) managed(npm []string, name string) (task.InstallPlan, error) {
	return a.through(slices.Concat(npm, a.PackageFlags, []string{name})...)
}

// through plans a command of a package manager, which must be there.
func (a Agent) through(command ...string) (task.InstallPlan, error) {
	if availability.FindTool(a.Env, command[0]) != "" {
		return task.InstallPlan{Command: quote(command)}, nil
	}
	missing := command[0]
	if missing == "npm" {
		missing = "Node.js"
	}
	return task.InstallPlan{}, task.Refuse(task.CodeNoProgram, "%s needs `%s`, which was not found; install %s first, or see %s.", a.Name, command[0], missing, a.InstallURL)
}

func (a Agent) download(target string) (task.InstallPlan, error) {
	platform := runtime.GOOS + "_" + runtime.GOARCH
	if musl, _ := filepath.Glob("/lib/ld-musl-*"); len(musl) > 0 && !hasGlibc() {
		platform += "_musl"
	}
	manifest := strings.TrimRight(cmp.Or(a.Env.Get(a.Release.Mirror), a.Release.Manifests), "/") + "/" + platform + ".json"
	if !filepath.IsAbs(target) {
		return task.InstallPlan{}, task.Refuse(task.CodeInvalid, "Drover's environment names no home folder to put %s in; set one, and restart Drover.", a.Name)
	}
	return task.InstallPlan{Manifest: manifest, Target: target}, checkAddress(manifest)
}

func hasGlibc() bool {
	loaders, _ := filepath.Glob("/lib*/ld-linux*")
	return len(loaders) > 0
}

var bareWord = regexp.MustCompile(`^[\w@./+-]+$`)

// quote writes a command for sh, which runs it on every system.
func quote(command []string) string {
	words := slices.Clone(command)
	for i, word := range words {
		if !bareWord.MatchString(word) {
			words[i] = proc.QuoteForSh(word)
		}
	}
	return strings.Join(words, " ")
}
