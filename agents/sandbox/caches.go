package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
)

// The user's own builds trust their caches, so no confined process may write there.
// Each tool is sent to a folder in [Policy.Cache] instead.

// toolCache is a folder that a tool writes to as it builds.
type toolCache struct {
	// variable sends the tool to folder, which is inside Policy.Cache.
	variable, folder string
	// usual is where the user's own is, unless the variable says.
	usual []string
	// lent matches what the user has installed there. Each is linked in, and can only be read.
	lent []string
	// applies, if set, says whether the tool is in use.
	applies func(proc.Spec) bool
}

// The folders that other code here writes to.
const (
	goModulesFolder = "go/pkg/mod"
	cargoFolder     = "cargo"
	gradleFolder    = "gradle"
	mavenFolder     = "maven"
)

// inUserCaches returns a tool's usual folder on Linux and on macOS.
func inUserCaches(name string) []string {
	return []string{"$XDG_CACHE_HOME/" + name, "~/Library/Caches/" + name}
}

var goModules = toolCache{variable: "GOMODCACHE", folder: goModulesFolder, usual: []string{"$GOPATH/pkg/mod", "~/go/pkg/mod"}}

var pnpmStores = []string{"$PNPM_HOME/store", "$XDG_DATA_HOME/pnpm/store", "~/Library/pnpm/store"}

// A tool that follows XDG_CACHE_HOME has a row too if macOS or the user's settings can send it elsewhere.
var toolCaches = []toolCache{
	{variable: "XDG_CACHE_HOME", folder: "xdg", usual: []string{"$XDG_CACHE_HOME"}},

	{variable: "GOPATH", folder: "go", usual: []string{"~/go"}, lent: []string{"bin/*"}},
	goModules,
	{variable: "GOCACHE", folder: "go-build", usual: inUserCaches("go-build")},
	{variable: "GOLANGCI_LINT_CACHE", folder: "golangci-lint", usual: inUserCaches("golangci-lint")},

	{variable: "npm_config_cache", folder: "npm", usual: []string{"~/.npm"}},
	{variable: "npm_config_store_dir", folder: "pnpm", usual: pnpmStores, applies: usesPnpm},
	{variable: "pnpm_config_store_dir", folder: "pnpm", usual: pnpmStores},
	{variable: "npm_package_config_node_gyp_devdir", folder: "node-gyp", usual: inUserCaches("node-gyp")},
	{variable: "COREPACK_HOME", folder: "corepack", usual: []string{"$XDG_CACHE_HOME/node/corepack"}, lent: []string{"v1/*/*"}},
	{variable: "YARN_GLOBAL_FOLDER", folder: "yarn", usual: []string{"~/.yarn/berry", "$XDG_DATA_HOME/yarn/berry"}},
	{variable: "BUN_INSTALL_CACHE_DIR", folder: "bun", usual: []string{"$BUN_INSTALL/install/cache", "~/.bun/install/cache"}},
	{variable: "DENO_DIR", folder: "deno", usual: inUserCaches("deno")},
	{variable: "PLAYWRIGHT_BROWSERS_PATH", folder: "playwright", usual: inUserCaches("ms-playwright"), lent: []string{"*-*"}},
	{variable: "PUPPETEER_CACHE_DIR", folder: "puppeteer", usual: []string{"~/.cache/puppeteer"}, lent: []string{"*/*-*"}},
	// Chromium keeps its crash reports there, whatever its profile.
	{variable: "CHROME_CONFIG_HOME", folder: "chromium"},
	{variable: "CYPRESS_CACHE_FOLDER", folder: "cypress", usual: inUserCaches("Cypress"), lent: []string{"*/Cypress*"}},

	{variable: "PIP_CACHE_DIR", folder: "pip", usual: inUserCaches("pip")},
	{variable: "UV_CACHE_DIR", folder: "uv", usual: inUserCaches("uv")},
	{variable: "POETRY_CACHE_DIR", folder: "poetry", usual: inUserCaches("pypoetry")},
	{variable: "PRE_COMMIT_HOME", folder: "pre-commit", usual: []string{"$XDG_CACHE_HOME/pre-commit"}},

	{variable: "CARGO_HOME", folder: cargoFolder, usual: []string{"~/.cargo"}, lent: []string{"bin/*"}},
	{variable: "CCACHE_DIR", folder: "ccache", usual: append(inUserCaches("ccache"), "~/.ccache")},
	{variable: "SCCACHE_DIR", folder: "sccache", usual: inUserCaches("sccache")},
	{variable: "GRADLE_USER_HOME", folder: gradleFolder, usual: []string{"~/.gradle"}, lent: []string{"jdks/*-*"}},
	{variable: "MAVEN_USER_HOME", folder: mavenFolder + "/.m2", usual: []string{"~/.m2"}},
	{variable: "NUGET_PACKAGES", folder: "nuget", usual: []string{"~/.nuget/packages"}},
	{variable: "DOTNET_CLI_HOME", folder: "dotnet"},
	{variable: "COMPOSER_CACHE_DIR", folder: "composer", usual: inUserCaches("composer")},
	{variable: "BUNDLE_USER_CACHE", folder: "bundler", usual: []string{"~/.bundle/cache"}},
}

// usesPnpm spares npm a setting that it would warn of on every run.
func usesPnpm(spec proc.Spec) bool {
	return !exists(filepath.Join(spec.Dir, "package-lock.json")) && slices.ContainsFunc(filepath.SplitList(spec.Env.Get("PATH")), func(folder string) bool {
		return exists(filepath.Join(folder, "pnpm"))
	}) || exists(filepath.Join(spec.Dir, "pnpm-lock.yaml"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// usersOwn returns where the user keeps this cache, or "".
func (c toolCache) usersOwn(env proc.Env) string {
	if named := Expand(env, "$"+c.variable); named != nil {
		return named[0]
	}
	usual := Expand(env, c.usual...)
	if at := slices.IndexFunc(usual, exists); at >= 0 {
		return usual[at]
	}
	if usual == nil {
		return ""
	}
	return usual[0]
}

func (p Policy) writes(path string) bool {
	return path != "" && slices.ContainsFunc(p.Write, func(folder string) bool { return Holds(folder, path) })
}

// withCaches returns the policy and the environment in which tools use the project's caches and the user's settings.
// A confined process may be at work in the cache meanwhile, so nothing is written there but through an os.Root.
func (p Policy) withCaches(spec proc.Spec, temp string) (Policy, proc.Env, error) {
	if err := os.MkdirAll(p.Cache, 0o700); err != nil {
		return p, nil, err
	}
	root, err := os.OpenRoot(p.Cache)
	if err != nil {
		return p, nil, err
	}
	defer root.Close()

	env := spec.Env
	opened := Policy{Write: []string{p.Cache}}
	for _, cache := range toolCaches {
		// Playwright takes 0 to mean node_modules.
		if cache.applies != nil && !cache.applies(spec) || spec.Env.Get(cache.variable) == "0" {
			continue
		}
		place := cache.usersOwn(spec.Env)
		if !p.writes(place) {
			opened.Read = append(opened.Read, p.lend(root, cache, place)...)
			place = filepath.Join(p.Cache, cache.folder)
		}
		env = env.Without(strings.ToUpper(cache.variable)).With(cache.variable + "=" + place)
	}
	if modules := goModules.usersOwn(spec.Env); !p.writes(modules) {
		lendGoModules(root, modules, spec.Dir)
	}
	readable, settings := p.copySettings(root, spec.Env, temp)
	opened.Read = append(opened.Read, readable...)
	return p.With(opened), withJavaOptions(env.With(settings...)), nil
}

// lend links into a cache what the user has installed in their own, and what the policy opens there. It returns what must be readable for that.
// It does what it can: a tool fetches what it misses.
func (p Policy) lend(root *os.Root, cache toolCache, usersOwn string) (readable []string) {
	_ = root.MkdirAll(cache.folder, 0o700)
	if usersOwn == "" {
		return nil
	}
	for _, pattern := range cache.lent {
		names, _ := fs.Glob(os.DirFS(usersOwn), pattern)
		for _, name := range names {
			linkIfMissing(root, filepath.Join(cache.folder, name), filepath.Join(usersOwn, name))
			readable = append(readable, filepath.Join(usersOwn, strings.Split(name, "/")[0]))
		}
	}
	for _, path := range slices.Sorted(slices.Values(slices.Concat(p.Write, p.Read, p.Locks, p.StandIns))) {
		name, err := filepath.Rel(usersOwn, path)
		if err != nil || !below(usersOwn, path) || !exists(path) || below(path, p.Cache) {
			continue
		}
		name = filepath.Join(cache.folder, name)
		// What was fetched before the project listed the user's folder gives way to that.
		if target, _ := root.Readlink(name); target != path {
			_ = root.RemoveAll(name)
			linkIfMissing(root, name, path)
		}
	}
	return slices.Compact(readable)
}

func linkIfMissing(root *os.Root, name, target string) {
	if exists(filepath.Join(root.Name(), name)) {
		return
	}
	if err := root.Symlink(target, name); errors.Is(err, fs.ErrNotExist) {
		_ = root.MkdirAll(filepath.Dir(name), 0o700)
		_ = root.Symlink(target, name)
	}
}
