//go:build unix

package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

// rig is a checkout and a worktree that both have src/shop.py, which names the folder it is in.
type rig struct {
	*testing.T
	dir, checkout, worktree, home string
	guard                         Guard
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	dir := resolve(t.TempDir())
	r := &rig{T: t, dir: dir, checkout: dir + "/my code/shop", worktree: dir + "/Application Support/task", home: dir + "/home"}
	r.write(r.checkout+"/src/shop.py", "def main(): print('checkout')\n")
	r.write(r.worktree+"/src/shop.py", "def main(): print('worktree')\n")
	tracks := func(path string) bool { return path == "src" || strings.HasPrefix(path, "src/") }
	r.guard = Guard{Dir: r.worktree, Home: r.home, StandIns: dir + "/Application Support/stand-ins", Projects: []Project{
		{Worktree: r.worktree, Checkouts: []string{r.checkout, r.worktree}, Tracks: tracks},
	}}
	return r
}

func (r *rig) write(path, text string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r, os.WriteFile(path, []byte(text), 0o700))
}

func (r *rig) link(path, to string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r, os.Symlink(to, path))
}

// sh runs a command as a user would, with nothing redirected.
func (r *rig) sh(env proc.Env, command string) string {
	cmd := exec.CommandContext(r.Context(), "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env = r.worktree, env
	output, _ := cmd.CombinedOutput()
	return strings.TrimSpace(string(output))
}

func (r *rig) env(folders ...string) proc.Env {
	return proc.Env{"HOME=" + r.home, "PATH=" + strings.Join(append(folders, "/usr/bin", "/bin"), ":")}
}

// venv makes a real virtual environment with a dependency and a script, and returns its folder of packages.
func (r *rig) venv(path string) (site string) {
	require.Empty(r, r.sh(r.env(), "python3 -m venv --without-pip "+quote(path)), "`.ci/packages python` installs it")
	site = glob(path, "lib/python*/site-packages")[0]
	r.write(site+"/dependency.py", "")
	r.write(path+"/bin/shop", "#!/bin/sh\n'''exec' \""+path+"/bin/python\" \"$0\" \"$@\"\n' '''\nimport dependency, shop; shop.main()\n")
	return site
}

func (r *rig) forCheck(env proc.Env, command string) (proc.Env, error) {
	redirected, err := r.guard.Redirect(env)
	require.NoError(r, err)
	return r.guard.ForCheck(redirected.Env, command)
}

// runsWorktree requires that a command which would run the checkout's code runs the worktree's.
func (r *rig) runsWorktree(env proc.Env, command string) {
	r.Helper()
	require.Equal(r, "checkout", r.sh(env, command), "unguarded")
	guarded, err := r.forCheck(env, command)
	require.NoError(r, err)
	assert.Equal(r, "worktree", r.sh(guarded, command))
}

func (r *rig) refuses(env proc.Env, command, cause string) {
	r.Helper()
	_, err := r.forCheck(env, command)
	assert.ErrorContains(r, err, cause, command)
}

const importShop = `python3 -B -c 'import shop; shop.main()'`

func TestVariablesAreMapped(t *testing.T) {
	r := newRig(t)
	r.link(r.dir+"/short", r.checkout)
	r.write(r.checkout+" old/x", "")
	r.write(r.checkout+"/key.json", "")
	r.write(r.dir+"/my code/go.work", "go 1.26\nuse ./shop\n")
	expand := strings.NewReplacer("CO", r.checkout, "WT", r.worktree, "DIR", r.dir).Replace
	for given, want := range map[string]string{
		"PYTHONPATH=CO/src:/usr/lib:CO":               "WT/src:/usr/lib:WT",
		"CARGO_TARGET=CO/target/":                     "WT/target/",
		"BUNDLE_GEMFILE=DIR/short/Gemfile":            "WT/Gemfile",
		"CFLAGS=-O2 -ICO/src -I CO/include":           "-O2 -IWT/src -I WT/include",
		`NODE_OPTIONS=--require="CO/a.js" -r CO/b.js`: `--require="WT/a.js" -r WT/b.js`,
		"URL=sqlite:///CO/db?mode=ro":                 "sqlite:///WT/db?mode=ro",
		"UP=CO/../shop/src":                           "WT/src",
		"GOWORK=CO/go.work":                           "WT/go.work",
		"GOWORK=DIR/my code/go.work":                  "off",
		"PWD=CO":                                      "WT",
		"SIBLING=CO2/src:CO old/x":                    "CO2/src:CO old/x",
		"HOOKS=CO/.git/hooks":                         "CO/.git/hooks",
		"GOOGLE_APPLICATION_CREDENTIALS=CO/key.json":  "CO/key.json",
	} {
		name, value, _ := strings.Cut(given, "=")
		redirected, err := r.guard.Redirect(proc.Env{name + "=" + expand(value)})
		require.NoError(t, err)
		assert.Equal(t, expand(want), redirected.Env.Get(name), given)
	}
}

func TestAHomeThatIsTheCheckoutKeepsItsTools(t *testing.T) {
	r := newRig(t)
	r.guard.Home = r.checkout
	redirected, err := r.guard.Redirect(proc.Env{"HOME=" + r.checkout, "PATH=" + r.checkout + "/.local/bin:" + r.checkout + "/src"})
	require.NoError(t, err)
	assert.Equal(t, r.checkout, redirected.Env.Get("HOME"))
	assert.Equal(t, r.checkout+"/.local/bin:"+r.worktree+"/src", redirected.Env.Get("PATH"))
}

func TestAnEditableInstallImportsTheWorktree(t *testing.T) {
	const finder = "import sys, importlib.util as u\nclass F:\n  def find_spec(name, *_):\n    if name == 'shop': return u.spec_from_file_location(name, 'CO/src/shop.py')\n"
	for name, c := range map[string]struct{ venv, pth string }{
		"in the checkout":    {"my code/shop/.venv", "CO/src"},
		"by a relative path": {"my code/shop/.venv", "../../../../src\r"},
		"outside":            {"venvs/shop", "CO/src"},
		"by an import hook":  {"venvs/shop", "import sys, __editable___shop_finder as f; sys.meta_path.append(f.F)"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			venv := filepath.Join(r.dir, c.venv)
			site := r.venv(venv)
			r.write(site+"/__editable__.shop.pth", strings.ReplaceAll(c.pth, "CO", r.checkout)+"\n")
			if strings.HasPrefix(c.pth, "import") {
				r.write(site+"/__editable___shop_finder.py", strings.ReplaceAll(finder, "CO", r.checkout))
			}
			env := r.env(venv+"/bin").With("VIRTUAL_ENV="+venv, "PYTHONDONTWRITEBYTECODE=1")
			for _, command := range []string{importShop, "shop", `"$VIRTUAL_ENV/bin/python" -B -I -c 'import shop; shop.main()'`} {
				r.runsWorktree(env, command)
			}

			require.NoError(t, os.Remove(r.worktree+"/src/shop.py"))
			guarded, err := r.forCheck(env, "shop")
			require.NoError(t, err)
			assert.Contains(t, r.sh(guarded, "shop"), "Error", "a deleted module must not come from the checkout")

			require.NoError(t, os.RemoveAll(r.worktree))
			require.NoError(t, Sweep(r.guard.StandIns))
			assert.Empty(t, glob(r.guard.StandIns, "*"))
		})
	}
}

func TestADevelopInstallKeepsItsMetadata(t *testing.T) {
	r := newRig(t)
	r.write(r.venv(r.checkout+"/.venv")+"/easy-install.pth", r.checkout+"/src\n")
	r.write(r.checkout+"/src/shop.egg-info/PKG-INFO", "Metadata-Version: 2.1\nName: shop\nVersion: 1\n")
	r.runsWorktree(r.env(r.checkout+"/.venv/bin"), `python -B -c 'import importlib.metadata as m, shop; m.version("shop"); shop.main()'`)
}

func TestAnInstallInTheUserSiteNeedsAVenvInTheWorktree(t *testing.T) {
	r := newRig(t)
	r.write(r.sh(r.env(), "python3 -m site --user-site")+"/shop.pth", r.checkout+"/src\n")
	r.refuses(r.env(), importShop, "shop.pth")

	r.write(r.venv(r.worktree+"/.venv")+"/shop.pth", r.worktree+"/src\n")
	r.runsWorktree(r.env(), importShop)
}

func TestPythonsThatCannotBeMappedAreRefused(t *testing.T) {
	r := newRig(t)
	venv := r.checkout + "/.venv"
	site := r.venv(venv)
	r.write(site+"/shop.pth", r.checkout+"/src\n")
	r.refuses(r.env(), quote(venv+"/bin/python")+" -m pytest", "the command names")

	r.link(r.worktree+"/.venv", venv)
	r.refuses(r.env(), "true", ".venv imports your checkout")
	require.Empty(t, r.sh(r.env(), "rm .venv && cp -R "+quote(venv)+" .venv"))
	r.refuses(r.env(), "true", ".venv imports your checkout")
	require.Empty(t, r.sh(r.env(), "rm .venv/lib/*/*/shop.pth"))
	r.refuses(r.env(), "true", ".venv/bin/shop starts")
	require.NoError(t, os.RemoveAll(r.worktree+"/.venv"))

	r.write(r.dir+"/conda/lib/python3.12/site-packages/shop.pth", r.checkout+"/src\n")
	r.refuses(r.env(r.dir+"/conda/bin"), "pytest", "conda/lib/python3.12")
	r.write(r.dir+"/pyenv/version", "3.12\n")
	r.write(r.dir+"/pyenv/versions/3.12.1/lib/python3.12/site-packages/shop.pth", r.checkout+"/src\n")
	r.refuses(r.env(r.dir+"/pyenv/shims"), "pytest", "versions/3.12.1")

	r.write(r.venv(r.dir+"/pipx")+"/shop.pth", r.checkout+"/src\n")
	r.link(r.dir+"/tools/shop", r.dir+"/pipx/bin/shop")
	r.refuses(r.env(r.dir+"/tools"), "shop --check", "shop imports your checkout")

	r.write(site+"/shop-1.dist-info/direct_url.json", `{"dir_info": {}, "url": "file://`+strings.ReplaceAll(r.checkout, " ", "%20")+`"}`)
	r.refuses(r.env(venv+"/bin"), "pytest", "shop-1.dist-info")
}

func TestLinkedPackagesAndPrograms(t *testing.T) {
	r := newRig(t)
	r.write(r.checkout+"/src/cli", "#!/bin/sh\necho checkout\n")
	r.write(r.worktree+"/src/cli", "#!/bin/sh\necho worktree\n")
	r.link(r.dir+"/npm/lib/node_modules/shop", r.checkout)
	r.link(r.dir+"/npm/bin/shop", "../lib/node_modules/shop/src/cli")
	r.runsWorktree(r.env(r.dir+"/npm/bin"), "shop")
	r.refuses(r.env().With("NODE_PATH="+r.dir+"/npm/lib/node_modules"), "node test.js", "node_modules/shop is a link")

	// Sharing the checkout's packages is fine, until one of them is the project's own.
	r.write(r.checkout+"/node_modules/.pnpm/left-pad/index.js", "")
	r.link(r.checkout+"/node_modules/left-pad", ".pnpm/left-pad")
	r.link(r.worktree+"/node_modules", r.checkout+"/node_modules")
	_, err := r.forCheck(r.env(), "npm test")
	require.NoError(t, err)
	r.link(r.checkout+"/node_modules/@shop/core", "../../src")
	r.refuses(r.env(), "npm test", "node_modules/@shop/core is a link")
}

func TestWhatNamesTheCheckout(t *testing.T) {
	r := newRig(t)
	env := r.env().With("HOME=" + r.dir)
	for _, command := range []string{"cd " + quote(r.checkout) + " && make", `make -C ~/my\ code/shop`, `sh "$HOME/my code/shop/src/test.sh"`} {
		r.refuses(env, command, "the command names")
	}

	r.write(r.checkout+"/data/big.csv", "")
	r.link(r.worktree+"/data", r.checkout+"/data")
	r.write(r.worktree+"/.env", "# was "+r.checkout+"/src\nDB=sqlite:///"+r.checkout+"/dev.db\n")
	_, err := r.forCheck(env, "wc "+quote(r.checkout+"/data/big.csv"))
	require.NoError(t, err, "data is not code")

	r.write(r.worktree+"/check.sh", "cd \""+r.checkout+"\"\r\n")
	r.refuses(env, "sh check.sh", "check.sh names")
	r.link(r.worktree+"/vendor/core", r.checkout+"/src")
	r.refuses(env, "true", "vendor/core is a link")
	r.write(r.worktree+"/.env", "PYTHONPATH="+r.checkout+"/src\r\n")
	r.refuses(env, "true", ".env names")
}
