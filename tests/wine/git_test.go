//go:build wine && linux

package wine

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"drover/tests/wine/relay"
)

const repo = `C:\My Code\shop`

// installGit puts a git.exe where Git for Windows would be, and makes repo.
// Debian has no Git for Windows, so each call runs the host's Git with its paths translated.
func (p *pc) installGit() {
	p.compile("drover/tests/wine/git", `C:\Program Files\Git\cmd\git.exe`)
	listener, err := new(net.ListenConfig).Listen(p.Ctx, "tcp", "127.0.0.1:0")
	require.NoError(p.T, err)
	context.AfterFunc(p.Ctx, func() { _ = listener.Close() })
	p.Write(p.host(relay.AddressFile), listener.Addr().String())
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				var call relay.Call
				if json.NewDecoder(conn).Decode(&call) == nil {
					_ = json.NewEncoder(conn).Encode(p.runGit(call))
				}
			}()
		}
	}()
	p.Repo("wine/drive_c/My Code/shop")
}

func (p *pc) runGit(call relay.Call) relay.Result {
	translate := func(word string) string {
		if before, path, found := strings.Cut(word, "C:"); found && (before == "" || strings.HasSuffix(before, "=")) {
			return before + p.host(path)
		}
		if setting, found := strings.CutSuffix(word, "=NUL"); found {
			return setting + "=/dev/null"
		}
		return word
	}
	git := p.Command("git")
	git.Dir, git.Env = p.host(call.Dir), slices.Clone(p.Env)
	for _, arg := range call.Args {
		git.Args = append(git.Args, translate(arg))
	}
	for _, pair := range call.Env {
		if strings.HasPrefix(pair, "GIT_") || strings.HasPrefix(pair, "DROVER_") {
			git.Env = append(git.Env, translate(pair))
		}
	}
	var stdout, stderr bytes.Buffer
	git.Stdin, git.Stdout, git.Stderr = bytes.NewReader(call.Stdin), &stdout, &stderr
	if slices.Contains(call.Args, "worktree") {
		p.respellWorktrees("C:", p.host(""))
		defer p.respellWorktrees(p.host(""), "C:")
	}
	_ = git.Run()
	// Git for Windows prints forward slashes too.
	back := func(text bytes.Buffer) []byte {
		return bytes.ReplaceAll(text.Bytes(), []byte(p.host("")), []byte("C:"))
	}
	return relay.Result{Stdout: back(stdout), Stderr: back(stderr), Code: git.ProcessState.ExitCode()}
}

// respellWorktrees translates the files that link a worktree and its repository, which Drover reads too.
func (p *pc) respellWorktrees(from, to string) {
	links, _ := filepath.Glob(p.host(repo + `\.git\worktrees\*\gitdir`))
	for _, link := range links {
		content, _ := os.ReadFile(link)
		_ = os.WriteFile(link, bytes.Replace(content, []byte(from), []byte(to), 1), 0o600)
		// The way back is made relative, which both sides understand.
		if dotGit := strings.TrimSpace(string(content)); filepath.IsAbs(dotGit) {
			back, _ := filepath.Rel(filepath.Dir(dotGit), filepath.Dir(link))
			_ = os.WriteFile(dotGit, []byte("gitdir: "+back+"\n"), 0o600)
		}
	}
}
