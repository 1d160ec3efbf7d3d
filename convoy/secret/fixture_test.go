package secret

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"drover/convoy/task"
	"drover/worktree"
)

const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// drawn makes up a value at run time, so that no file of the project holds one.
func drawn(seed uint64, alphabet string, length int) string {
	source := rand.New(rand.NewPCG(seed, uint64(length)))
	value := make([]byte, length)
	for i := range value {
		value[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(value)
}

func random(length int) string { return drawn(1, alphanumeric, length) }

func token(seed uint64) string { return "ghp" + "_" + drawn(seed, alphanumeric, 36) }

func privateKey(seed uint64) string {
	const kind = "RSA PRIVATE" + " KEY-----"
	key := "-----BEGIN " + kind + "\n"
	for line := range uint64(6) {
		key += drawn(seed*10+line, alphanumeric+"+/", 64) + "\n"
	}
	return key + "-----END " + kind
}

func withEnv(text string) *Scanner {
	return New([]byte("salt"), []worktree.CopiedFile{{Path: ".env", Data: []byte(text)}})
}

func whats(secrets []task.Secret) (list []string) {
	for _, secret := range secrets {
		list = append(list, secret.What)
	}
	return list
}

// repository is a real one, with a home of its own. It counts the runs of Git.
type repository struct {
	*worktree.Repo
	t         testing.TB
	home, dir string
	base      string
	runs      atomic.Int64
}

func (r *repository) Run(ctx context.Context, c worktree.Command) (int, error) {
	r.runs.Add(1)
	cmd := exec.CommandContext(ctx, "git", c.Args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "GIT_CONFIG_NOSYSTEM=1"}, c.Env...)
	cmd.Dir = c.Dir
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// newRepository commits the files, given as names and contents, as the base.
func newRepository(t testing.TB, files ...string) *repository {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	r := &repository{t: t, home: t.TempDir(), dir: t.TempDir()}
	var err error
	r.Repo, err = worktree.New(r).Init(t.Context(), r.dir, fstest.MapFS{})
	require.NoError(t, err)
	r.base = r.commit("Start", files...)
	return r
}

func (r *repository) gitWith(stdin string, args ...string) string {
	var out, said strings.Builder
	code, err := r.Run(r.t.Context(), worktree.Command{Dir: r.dir, Args: args, Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &said})
	require.NoError(r.t, err)
	require.Zero(r.t, code, said.String())
	return strings.TrimSpace(out.String())
}

func (r *repository) git(args ...string) string { return r.gitWith("", args...) }

// write saves files, given as names and contents. An empty one is deleted.
func (r *repository) write(files ...string) {
	for ; len(files) > 0; files = files[2:] {
		name := filepath.Join(r.dir, files[0])
		if files[1] == "" {
			require.NoError(r.t, os.Remove(name))
			continue
		}
		require.NoError(r.t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(r.t, os.WriteFile(name, []byte(files[1]), 0o644))
	}
}

func (r *repository) commit(message string, files ...string) string {
	r.write(files...)
	r.git("add", "--all")
	r.git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.git("rev-parse", "HEAD")
}

// work is every commit since the base, and the files as they are now.
func (r *repository) work() Outgoing {
	r.git("add", "--all")
	return Outgoing{Commits: strings.Fields(r.git("rev-list", "--reverse", r.base+"..")), From: r.base, To: r.git("write-tree")}
}

// found returns the secrets of some work, without their ids.
func (r *repository) found(s *Scanner, work Outgoing) []task.Secret {
	secrets, err := s.Outgoing(r.t.Context(), r.Repo, work)
	require.NoError(r.t, err)
	for i := range secrets {
		secrets[i].ID = ""
	}
	return secrets
}

func inFile(what, path string, line int, commit string) task.Secret {
	return task.Secret{What: what, In: task.SecretInFile, Path: path, Line: line, Commit: commit}
}
