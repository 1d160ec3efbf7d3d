package review

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/worktree"
)

// countedGit runs the real Git in a repository of its own, and counts the runs.
type countedGit struct {
	t    testing.TB
	dir  string
	runs int
}

func (g *countedGit) Run(ctx context.Context, c worktree.Command) (int, error) {
	g.runs++
	cmd := exec.CommandContext(ctx, "git", c.Args...)
	cmd.Dir = c.Dir
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Env = append(c.Env, "PATH="+os.Getenv("PATH"), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

func (g *countedGit) must(args ...string) string {
	var out strings.Builder
	code, err := g.Run(g.t.Context(), worktree.Command{Dir: g.dir, Args: args, Stdout: &out})
	require.NoError(g.t, err)
	require.Zero(g.t, code, args)
	return strings.TrimSpace(out.String())
}

// write adds files to those so far, and returns the tree of all.
func (g *countedGit) write(files map[string]string) string {
	for name, contents := range files {
		require.NoError(g.t, os.WriteFile(filepath.Join(g.dir, name), []byte(contents), 0o644))
	}
	g.must("add", "-A")
	return g.must("write-tree")
}

func newCountedGit(t testing.TB) (*countedGit, *worktree.Repo) {
	g := &countedGit{t: t, dir: t.TempDir()}
	g.must("init", "-q")
	g.must("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Start")
	repo, err := worktree.New(g).Open(t.Context(), g.dir)
	require.NoError(t, err)
	return g, repo
}

func TestWeakeningsRunGitOnlyAsNeeded(t *testing.T) {
	g, repo := newCountedGit(t)
	base := g.write(map[string]string{"Makefile": "test:\n\tpytest\n", "test_a.py": "def test_a():\n  a()\n", ".gitattributes": "*.py -diff\n"})
	var reader Reader
	after := func(file, contents string, findings, runs int) {
		t.Helper()
		source := Source{Repo: repo, Comparison: worktree.Comparison{From: base, To: g.write(map[string]string{file: contents})}}
		g.runs = 0
		for range 2 {
			found, err := reader.Weakenings(t.Context(), source, []string{"make test"})
			require.NoError(t, err)
			assert.Len(t, found, findings, file)
		}
		assert.Equal(t, runs, g.runs, file)
	}
	after("a.go", "package a\n", 0, 1)
	// A Python file could be a check's script, so the base's listing and Makefile are read, once.
	after("a.py", "a = 1\n", 0, 3)
	after("b.py", "b = 1\n", 0, 1)
	after("test_a.py", "", 1, 2)
	after("Makefile", "test:\n"+strings.Repeat("# Large.\n", 1<<18), 2, 3)
}

func BenchmarkWeakenings(b *testing.B) {
	for _, c := range []struct {
		name, file string
		count      int
	}{{"3 sources", "a%d.py", 3}, {"3 tests", "test_%d.py", 3}, {"5000 sources", "a%d.py", 5000}, {"5000 tests", "test_%d.py", 5000}} {
		b.Run(c.name, func(b *testing.B) {
			g, repo := newCountedGit(b)
			version := func(n int) string {
				files := map[string]string{"Makefile": "test:\n\tpytest\n"}
				for i := range c.count {
					var text strings.Builder
					for j := range 25 {
						fmt.Fprintf(&text, "def test_%d_%d():\n    cart = Cart(%d)\n    assert cart.total() == %d\n\n", i, j, j, max(j, n))
					}
					files[fmt.Sprintf(c.file, i)] = text.String()
				}
				return g.write(files)
			}
			source := Source{Repo: repo, Comparison: worktree.Comparison{From: version(1), To: version(2)}}
			b.Run("git diff", func(b *testing.B) {
				for b.Loop() {
					g.must("diff", source.From, source.To)
				}
			})
			b.Run("weakenings", func(b *testing.B) {
				for b.Loop() {
					found, err := new(Reader).Weakenings(b.Context(), source, []string{"make test"})
					require.NoError(b, err)
					require.Empty(b, found)
				}
			})
		})
	}
}
