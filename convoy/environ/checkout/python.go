package checkout

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/task"
)

// Python is never asked where it imports from: that would run the worktree's code outside its sandbox.

var systemPackages = regexp.MustCompile(`(?im)^include-system-site-packages\s*=\s*true`)

func isVenv(folder string) bool { return exists(filepath.Join(folder, "pyvenv.cfg")) }

// isIsolated reports whether a folder is a virtual environment that sees no packages but its own.
func isIsolated(folder string) bool {
	return isVenv(folder) && !systemPackages.MatchString(readText(filepath.Join(folder, "pyvenv.cfg")))
}

func programsOf(venv string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(venv, "Scripts")
	}
	return filepath.Join(venv, "bin")
}

// sitesOf returns the folders of installed packages under a Python's prefix.
func sitesOf(prefix string) []string {
	return slices.Concat(glob(prefix, "lib/py*/*-packages"), glob(prefix, "Lib/site-packages"))
}

// userSites returns the folders of `pip install --user`.
func userSites(env proc.Env) []string {
	if base := env.Get("PYTHONUSERBASE"); base != "" {
		return sitesOf(base)
	}
	sites := slices.Concat(sitesOf(filepath.Join(env.Home(), ".local")), glob(env.Home(), "Library/Python/*/lib/python/site-packages"))
	if data := env.Get("APPDATA"); data != "" {
		sites = append(sites, glob(data, "Python/*/site-packages")...)
	}
	return sites
}

// sitesBehind returns the installed packages that the programs of a folder on PATH use.
func (g Guard) sitesBehind(folder string, env proc.Env) []string {
	prefix := filepath.Dir(folder)
	if filepath.Base(folder) != "shims" {
		return slices.Concat(sitesOf(prefix), glob(folder, "Lib/site-packages"))
	}
	// pyenv chooses by name, and asdf and mise by files that are not read here.
	sites := glob(prefix, "installs/python/*/lib/py*/site-packages")
	chosen := cmp.Or(env.Get("PYENV_VERSION"), readText(filepath.Join(g.Dir, ".python-version")), readText(filepath.Join(prefix, "version")))
	for _, name := range strings.Fields(strings.ReplaceAll(chosen, ":", " ")) {
		sites = append(sites, glob(prefix, "versions/"+name+"*/lib/py*/site-packages")...)
	}
	return sites
}

// importHooks returns the files by which an editable install adds its source to Python's search.
func importHooks(site string) []string {
	return slices.Concat(glob(site, "*.pth"), glob(site, "*editable*.py"))
}

// hookText returns such a file's text, with the folders that a .pth file lists made absolute.
func hookText(file string) string {
	text := task.CleanText(readText(file))
	if filepath.Ext(file) != ".pth" {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "import\t") {
			lines[i] = relativeTo(filepath.Dir(file), line)
		}
	}
	return strings.Join(lines, "\n")
}

// editableIn returns a hook in a folder of packages that imports a checkout's code, or "".
func (g Guard) editableIn(site string) string {
	for _, file := range importHooks(site) {
		if slices.ContainsFunc(g.mentions(hookText(file)), func(m mention) bool { return !m.isDependency() }) {
			return file
		}
	}
	return ""
}

// installedIn returns a package that is a link to a checkout's code, or a copy of it, or "".
func (g Guard) installedIn(site string) string {
	for _, link := range links(site) {
		if r, ok := g.locateExactly(target(link)); ok && !r.isDependency() {
			return link
		}
	}
	for _, file := range glob(site, "*.dist-info/direct_url.json") {
		var origin struct {
			URL string `json:"url"`
			// DirInfo is missing for a wheel or an archive, which may be someone else's.
			DirInfo *struct{ Editable bool } `json:"dir_info"`
		}
		_ = json.Unmarshal([]byte(readText(file)), &origin) // What pip cannot read installed nothing.
		address, err := url.Parse(origin.URL)
		if err == nil && address.Scheme == "file" && origin.DirInfo != nil && !origin.DirInfo.Editable && g.mentions(address.Path) != nil {
			return filepath.Dir(file)
		}
	}
	return ""
}

// checkoutCodeIn returns what makes one of these folders of packages supply a checkout's code, or "".
func (g Guard) checkoutCodeIn(sites []string) string {
	for _, site := range sites {
		found := cmp.Or(g.editableIn(site), g.installedIn(site))
		if original := strings.TrimSpace(readText(filepath.Join(site, originalPackages))); found == "" && original != "" {
			found = g.installedIn(original)
		}
		if found != "" {
			return found
		}
	}
	return ""
}
