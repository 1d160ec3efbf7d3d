package checkout

import (
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/lazy"
)

var (
	// ofTheUser are the variables that say where the user and Drover keep things.
	ofTheUser = lazy.Regexp(`(?i)^(HOME|USERPROFILE|TMPDIR|TEMP|TMP|XDG_\w+|DROVER_\w+|SSH_AUTH_SOCK)$`)
	// signIn are the variables that lead to a sign-in or a certificate. No worktree has a copy of an ignored one.
	signIn = lazy.Regexp(`(?i)^(CLAUDE_CONFIG_DIR|(CODEX|COPILOT|GEMINI_CLI|GNUPG)_?HOME|PI_CODING_AGENT_DIR|(GH|GLAB|AZURE)_CONFIG_DIR|KUBECONFIG|CLOUDSDK_CONFIG|` +
		`GIT_CONFIG_GLOBAL|AWS_\w+_FILE|\w+_CREDENTIALS|\w*_(CA_BUNDLE|CA_CERTS|CAINFO)|SSL_CERT_\w+)$`)
)

// Redirected is an environment in which nothing leads into a checkout.
type Redirected struct {
	Env proc.Env
	// Reads are folders of installed packages that a sandbox must let it read.
	Reads []string
	// Absent lists the folders of PATH that the checkout has and the worktree lacks, from its top.
	Absent []string
}

// Redirect maps every path into a checkout to the worktree, and replaces each
// Python virtual environment that would import a checkout's code.
func (g Guard) Redirect(env proc.Env) (r Redirected, err error) {
	if r.Env, r.Reads, err = g.replaceVenvs(env); err != nil {
		return r, err
	}
	for _, folder := range pathOf(r.Env) {
		if ref, ok := g.locate(folder); ok && exists(folder) && !exists(ref.counterpart()) && !isVenv(filepath.Dir(folder)) {
			r.Absent = append(r.Absent, filepath.ToSlash(ref.inner))
		}
	}
	mapped := make(proc.Env, len(r.Env))
	for i, pair := range r.Env {
		name, value, _ := strings.Cut(pair, "=")
		mapped[i] = name + "=" + g.redirectValue(name, value)
	}
	r.Env = mapped.With("PWD=" + g.Dir)
	return r, nil
}

func (g Guard) redirectValue(name, value string) string {
	if ofTheUser().MatchString(name) {
		return value
	}
	mapped := g.rewrite(value)
	switch {
	case signIn().MatchString(name) && !exists(mapped):
		return value
	case name == "GOWORK" && mapped == value && g.workspaceUsesCheckout(value):
		return "off"
	}
	return mapped
}

// workspaceUsesCheckout reports whether a go.work file lists a module in a checkout.
func (g Guard) workspaceUsesCheckout(file string) bool {
	return filepath.IsAbs(file) && slices.ContainsFunc(strings.Fields(readText(file)), func(word string) bool {
		_, ok := g.locate(relativeTo(filepath.Dir(file), strings.Trim(word, `"`)))
		return ok
	})
}

func relativeTo(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// pathOf returns the absolute folders of PATH.
func pathOf(env proc.Env) []string {
	return slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
}

func withPath(env proc.Env, folders []string) proc.Env {
	return env.With("PATH=" + strings.Join(folders, string(filepath.ListSeparator)))
}

func withFirstOnPath(env proc.Env, folder string) proc.Env {
	return withPath(env, append([]string{folder}, filepath.SplitList(env.Get("PATH"))...))
}
