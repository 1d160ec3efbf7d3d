//go:build real && linux

// Package builds_test builds and tests small projects with the real tools, in the mode full
// and with nothing listed for the sandbox. The agent is a fake CLI, and the registry a mock.
package builds_test

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// token stands in each of the user's settings files that can hold one.
const token = "t0ps3cret"

// project is a user's world with one repository.
type project struct {
	*harness.World
	*registry
	cli  *fakecli.CLI
	repo string
}

func newProject(t *testing.T, files ...string) project {
	t.Parallel()
	require.NoError(t, sandbox.Complete())
	w := harness.New(t)
	p := project{World: w, registry: newRegistry(t), cli: fakecli.Install(w, "claude"), repo: w.Repo("shop")}
	w.Setenv("HTTP_PROXY="+p.URL, "HTTPS_PROXY="+p.URL)
	for i := 0; i < len(files); i += 2 {
		w.Write(filepath.Join(p.repo, files[i]), files[i+1])
	}
	w.Git(p.repo, "add", "-A")
	w.Git(p.repo, "commit", "-m", "A project")
	return p
}

func (p project) setting(name, content string) { p.Write(filepath.Join(p.Home, name), content) }

func (p project) filesInHome() (names []string) {
	require.NoError(p.T, filepath.WalkDir(p.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, ".claude") {
			names = append(names, path)
		}
		return err
	}))
	return names
}

// builds takes a task through its set-up and its check. Its agent then finds no token, and the user's home is as it was.
func (p project) builds(setUp, check string) {
	p.T.Helper()
	home := p.filesInHome()
	p.Must("project", "add", p.repo)
	p.Must("project", "set", p.repo, "--setup", setUp, "--check", check)
	p.run(func(turn *fakecli.Turn) {
		assert.Empty(p.T, turn.BashInside(`grep -rls `+token+` ~ "$TMPDIR" "$CARGO_HOME"/*.toml; env | grep `+token).Output)
	})
	assert.Positive(p.T, p.downloads.Load())
	assert.Equal(p.T, home, p.filesInHome())
}

// run requires a task to pass its checks with no question and no alarm.
func (p project) run(work func(*fakecli.Turn)) {
	p.T.Helper()
	id := p.Start("claude", p.repo, "Work", "--mode", "full").ID
	output := func() string { return p.Must("checks", "show", "--json", string(id)) }
	if prepared := p.Await(id, func(t api.Task) bool { return t.State == task.Running || t.State.Settled() }); prepared.State.Settled() {
		require.FailNow(p.T, prepared.Detail, output())
	}
	turn := p.cli.Turn()
	work(turn)
	turn.Write("a.txt", "changed\n")
	turn.Finish("Done.")
	done := p.Wait(id)
	require.Equal(p.T, task.StandingPassed, done.Checks, "%s\n%s", done.Detail, output())
	assert.Empty(p.T, done.Blocks)
	assert.LessOrEqual(p.T, done.Stat.Files, 2, "no cache is in the worktree, beside the change and a lock file")
}

// staysWarm requires a second task, and its agent's own command, to download nothing.
func (p project) staysWarm(command string) {
	p.T.Helper()
	before := p.downloads.Load()
	p.run(func(turn *fakecli.Turn) {
		result := turn.BashInside(command)
		assert.False(p.T, result.Failed, result.Output)
	})
	assert.Equal(p.T, before, p.downloads.Load())
}

func TestGo(t *testing.T) {
	p := newProject(t, "go.mod", "module shop\n\ngo 1.21\n\nrequire (\n\tmirror.test/double v1.0.0\n\tprivate.test/half v1.0.0\n)\n",
		"shop_test.go", "package shop\n\nimport (\n\t\"testing\"\n\n\t\"mirror.test/double\"\n\t\"private.test/half\"\n)\n\n"+
			"func TestIt(t *testing.T) {\n\tif double.Of(half.Of(4)) != 4 {\n\t\tt.Fail()\n\t}\n}\n")
	p.addGoModule("mirror.test/double", "package double\n\nfunc Of(n int) int { return 2 * n }\n")
	p.addGoModule("private.test/half", "package half\n\nfunc Of(n int) int { return n / 2 }\n")
	p.setting(".config/go/env", "GOPROXY="+mirror+"/go\nGOSUMDB=off\nCGO_ENABLED=0\nGOFLAGS=-modcacherw '-gcflags=all=-N -l -dwarf=false'\n")
	p.setting(".config/go/telemetry/mode", "off")

	// The user has fetched a module that no sandbox could.
	fetch := p.Command("go", "mod", "download", "private.test/half")
	fetch.Dir = p.repo
	require.Zero(t, p.Finish(fetch).Code)
	p.Git(p.repo, "add", "go.sum")
	p.Git(p.repo, "commit", "-m", "Sums")
	p.files.Delete(mirror + "/go/private.test/half/@v/v1.0.0.zip")
	p.downloads.Store(0)

	p.builds("go mod download all", "go test -vet=off ./...")
	p.staysWarm("go test -vet=off ./...")
}

const npmSettings = "registry=" + mirror + "/npm/\n//mirror.test/npm/:_authToken=" + token + "\naudit=false\nupdate-notifier=false\n"

func nodeProject(t *testing.T) project {
	p := newProject(t, ".gitignore", "node_modules/\n", "package.json", `{"name": "shop", "scripts": {"test": "node test.js"}, "dependencies": {"double": "1.0.0"}}`,
		"test.js", "require('assert').equal(require('double')(2), 4)\n")
	p.addNPM("double", "1.0.0", filesOf("package.json", `{"name": "double", "version": "1.0.0"}`, "index.js", "module.exports = n => 2 * n\n"))
	p.setting(".npmrc", npmSettings)
	return p
}

func TestNPM(t *testing.T) {
	p := nodeProject(t)
	p.builds("npm install", "npm test")
	p.staysWarm("node test.js")
}

func TestPNPM(t *testing.T) {
	p := nodeProject(t)
	p.Setenv("PATH=" + p.Env.Get("PATH") + ":" + harness.InstallNPM(t, "pnpm@10.18.0"))
	p.builds("pnpm install", "pnpm test")
}

const pythonTest = `import multiprocessing, unittest
import double

class Test(unittest.TestCase):
    def test_pool(self):
        with multiprocessing.Pool(2) as pool, multiprocessing.Manager() as manager:
            self.assertEqual(list(manager.list(pool.map(double.of, [1, 2]))), [2, 4])
`

func TestPython(t *testing.T) {
	p := newProject(t, ".gitignore", ".venv/\n__pycache__/\n", "requirements.txt", "double==1.0\n", "test_shop.py", pythonTest)
	p.addWheel("double", "def of(n):\n    return 2 * n\n")
	p.setting(".config/pip/pip.conf", "[global]\nindex-url = http://me:"+token+"@mirror.test/pypi/\ntrusted-host = mirror.test\ndisable-pip-version-check = true\n")
	p.builds("/usr/bin/python3 -m venv .venv && .venv/bin/pip install -r requirements.txt", ".venv/bin/python -m unittest")
}

func TestRust(t *testing.T) {
	p := newProject(t, ".gitignore", "target/\n", "Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[dependencies]\ndouble = \"1\"\n",
		"src/lib.rs", "#[test]\nfn doubles() {\n    assert_eq!(double::of(2), 4);\n}\n")
	p.addCrate("double", "pub fn of(n: i32) -> i32 { 2 * n }\n")
	p.setting(".cargo/config.toml", "[source.crates-io]\nreplace-with = \"mirror\"\n\n[registries.mirror]\nindex = \"sparse+"+mirror+"/cargo/\"\ntoken = \""+token+"\"\n")
	p.setting(".cargo/credentials.toml", "[registry]\ntoken = \""+token+"\"\n")
	// The toolchain is the one that is installed here, and is only read.
	p.Setenv("RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")))
	p.builds("cargo fetch", "cargo test --lib")
}

// browserTest clicks on a page that it serves itself. Only root goes without Chromium's own sandbox.
const browserTest = `const { chromium } = require('playwright-core')
const server = require('http').createServer((_, response) => {
  response.setHeader('Content-Type', 'text/html')
  response.end('<button onclick="this.textContent = 6 * 7">Ask</button>')
}).listen(0, '127.0.0.1', async () => {
  const browser = await chromium.launch({ executablePath: process.argv[2], chromiumSandbox: process.getuid() !== 0 })
  const page = await browser.newPage()
  await page.goto('http://127.0.0.1:' + server.address().port)
  await page.click('button')
  require('assert').equal(await page.textContent('button'), '42')
  await browser.close()
  server.close()
})
`

func TestChromium(t *testing.T) {
	t.Parallel()
	const version = "1.56.1"
	installed := filepath.Join(filepath.Dir(harness.InstallNPM(t, "playwright-core@"+version)), "playwright-core")
	for _, user := range []string{"this user", "not root"} {
		t.Run(user, func(t *testing.T) {
			p := newProject(t, ".gitignore", "node_modules/\n", "package.json", `{"dependencies": {"playwright-core": "`+version+`"}}`, "test.js", browserTest)
			p.addNPM("playwright-core", version, os.DirFS(installed))
			p.setting(".npmrc", npmSettings)
			if user == "not root" {
				p.DropRoot()
			}
			p.builds("npm install", `node test.js "$(command -v chromium || command -v chromium-browser || command -v google-chrome)"`)
		})
	}
}
