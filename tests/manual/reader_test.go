//go:build unix

package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// reader is the computer of someone who follows a page. It has all that the examples name.
type reader struct {
	*harness.World
	shop, shellState string
	claude           *agent
}

func newReader(t *testing.T, p page) *reader {
	w := harness.NewEditing(t)
	r := &reader{World: w, shop: filepath.Join(w.Home, "code", "shop"), shellState: filepath.Join(w.Dir, "shell")}
	shows := func(command string) bool {
		return slices.ContainsFunc(p.blocks, func(b block) bool { return strings.Contains(b.text, command) })
	}
	if shows("drover account") || shows("drover mcp") {
		w.Keyring()
	}
	if shows("docs-server") {
		r.link(harness.Build(t, "drover/tests/mcpserver/standin"), filepath.Join(w.Bin, "docs-server"))
	}
	r.link(w.Program, filepath.Join(w.Bin, "drover"))
	r.installAgents(t)
	r.makeShop(t)
	for _, name := range []string{"api", "web"} {
		if shows("~/code/"+name) || shows("--under") {
			r.Repo(filepath.Join("home", "code", name))
		}
	}
	w.Write(r.shellState, fmt.Sprintf("cd '%s'\nANTHROPIC_API_KEY=not-a-real-key\nDOCS_TOKEN=not-a-real-token\n", r.shop))
	if shows("--project shop") {
		w.Must("project", "add", r.shop)
	}
	return r
}

func (r *reader) link(program, name string) {
	require.NoError(r.T, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(r.T, os.Symlink(program, name))
}

// installAgents gives every agent a fake, so that no real one on this computer is found first.
func (r *reader) installAgents(t *testing.T) {
	for _, adapter := range registry.All() {
		switch info := adapter.Info(); {
		case info.Scripted:
		case info.ID == "claude":
			r.claude = startAgent(r.World)
			r.link(r.claude.cli.Path, filepath.Join(r.Home, "bin", "claude"))
		case info.ID == "opencode":
			cli := fakecli.Install(r.World, info.ID)
			cli.Reply("run", strings.TrimSpace(read(t, "tests/conformance/testdata/opencode/edit.jsonl")))
			cli.Reply("models", "anthropic/claude-sonnet\n{\n\"name\": \"Sonnet\"\n}")
		default:
			fakecli.Install(r.World, info.ID)
		}
	}
	// An editor is looked up when it is chosen, and no example that runs starts it.
	r.link(r.Program, filepath.Join(r.Bin, "code"))
}

func (r *reader) makeShop(t *testing.T) {
	for name, content := range map[string]string{
		"Makefile":    "deps test lint:\n\t@test -s src/cart.js\n",
		"src/cart.js": "export const total = (items) => items.length\n",
		"prompt.md":   "Fix the cart total\n",
		"spec.md":     "The page lists the orders.\n",
		"design.png":  read(t, "assets/icon.png"),
		".gitignore":  ".env\n",
		".env":        "PORT=3000\n",
	} {
		r.Write(filepath.Join(r.shop, name), content)
	}
	r.Repo(filepath.Join("home", "code", "shop"))
	remote := filepath.Join(r.Dir, "shop.git")
	r.Git(r.Dir, "init", "--bare", remote)
	r.Git(r.shop, "remote", "add", "origin", remote)
}
