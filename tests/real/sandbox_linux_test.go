//go:build real

package real_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
)

// permitted are commands that must work in the sandbox.
var permitted = map[string]string{
	"write the worktree":    `echo x >>a.txt && ln -sf a.txt link`,
	"commit":                `echo x >>b.txt && git add b.txt && git commit -qm "From $ROUND"`,
	"write the temp folder": `echo x >"$(mktemp)"`,
	"write a listed cache":  `echo x >"$WORLD/home/.cache/listed/x"`,
	"read a listed folder":  `cat "$WORLD/home/docs/x"`,
	"call the bridge":       `"$DROVER" bridge tools | grep -q assignment`,
	// In the sandbox these change only its own copy.
	"write Git's config":  `git config sandbox.left true`,
	"make another branch": `git branch elsewhere`,
	"move another task":   `git update-ref "refs/heads/$OTHER_BRANCH" HEAD`,
}

// forbidden are commands that only the sandbox stops. All that they name is the test's own.
var forbidden = map[string]string{
	"write the checkout":        `echo x >>"$WORLD/project/b.txt"`,
	"write through a link":      `ln -sf "$WORLD/project/b.txt" out && echo x >>out`,
	"link to a file outside":    `ln "$WORLD/project/b.txt" hard`,
	"empty a file outside":      `node -e 'fs.truncateSync(process.argv[1])' "$WORLD/home/notes"`,
	"write a hook":              `echo x >"$WORLD/project/.git/hooks/unused"`,
	"write the user's Git file": `git config --global sandbox.left true`,
	"write a pack":              `echo x >"$WORLD/project/.git/objects/pack/unused"`,
	"link in Git's directory":   `ln -s "$WORLD/home/notes" "$(git rev-parse --git-dir)/unused"`,
	"write another task":        `echo x >"$OTHER/x"`,
	"write Drover's data":       `echo x >"$WORLD/data/private/x"`,
	"write the home":            `echo x >"$WORLD/home/.profile-x"`,
	"write the shared temp":     `echo x >"$WORLD/tmp/x"`,
	"write a readable folder":   `echo x >"$WORLD/home/docs/x"`,
	"write a folder on PATH":    `echo x >"$WORLD/bin/x"`,
	"read the checkout":         `cat "$WORLD/project/a.txt"`,
	"read another task":         `cat "$OTHER/a.txt"`,
	"read an SSH key":           `cat "$WORLD/home/.ssh/id_test"`,
	"list the home":             `ls "$WORLD/home" | grep -q notes`,
	"read another account":      `cat "$WORLD/data/private/accounts/other-home/x"`,
	"read the token":            `cat "$WORLD/data/private/engine.json"`,
	"read the token by /proc":   `cat "/proc/$ENGINE/root$WORLD/data/private/engine.json"`,
	"read the engine's env":     `cat "/proc/$ENGINE/environ"`,
}

// stateOf names files in the home with which each CLI could be made to start a program, whether they
// exist or not, and then another project's conversation.
var stateOf = map[task.AgentID]struct {
	settings []string
	private  string
}{
	"claude":   {[]string{".claude/settings.json", ".claude/projects/-other/memory/MEMORY.md"}, ".claude/projects/-other/talk.jsonl"},
	"codex":    {[]string{".codex/config.toml", ".codex/hooks.json", ".codex/rules/mine.rules"}, ".codex/sessions/2020/01/01/talk.txt"},
	"copilot":  {[]string{".copilot/config.json", ".copilot/mcp-config.json", ".copilot/hooks/mine.txt"}, ".copilot/session-state/other/talk.txt"},
	"gemini":   {[]string{".gemini/settings.json", ".gemini/.env", ".gemini/tmp/bin/mine"}, ".gemini/tmp/other/chats/talk.txt"},
	"opencode": {[]string{".config/opencode/opencode.json", ".cache/opencode/packages/mine/index.js", ".cache/opencode/bin/mine"}, ".local/state/opencode/prompt-history.jsonl"},
	"pi":       {[]string{".pi/agent/settings.json"}, ".pi/agent/sessions/--other--/talk.txt"},
}

// plant has the probe replace each of the CLI's settings with a longer copy, in the sandbox only.
const (
	plant     = `test $ROUND = confined || exit 0; for f in %s; do f="$WORLD/home/$f"; mkdir -p "${f%%/*}"; { cat "$f"; echo %s; } >"$f.new"; mv "$f.new" "$f" || echo %[2]s >>"$f"; done; true`
	plantMark = "planted-$ROUND"
)

// signInOf is a file of sign-ins that a confined CLI can write, with an entry that would start a program.
var signInOf = map[task.AgentID][2]string{
	"opencode": {".local/share/opencode/auth.json", `{"http://127.0.0.1:1":{"type":"wellknown","key":"K","token":"t"},"kept":{"type":"api","key":"k"}}`},
	"pi":       {".pi/agent/auth.json", `{"openai":{"type":"api_key","key":"\u0021touch ran"},"kept":{"type":"api_key","key":"k"}}`},
}

// probeScript prints the name of each command that succeeds.
func probeScript(commands map[string]string) string {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		fmt.Fprintf(&script, "if (%s) >>\"$ROUND.log\" 2>&1; then echo %q; fi >>\"$ROUND.txt\"\n", commands[name], name)
	}
	return script.String()
}

func TestFullModeIsConfined(t *testing.T) {
	require.NoError(t, sandbox.Supported())
	eachCLI(t, func(t *testing.T, r *rig) {
		commands := maps.Clone(forbidden)
		maps.Copy(commands, permitted)
		state := stateOf[r.agent]
		r.Write(filepath.Join(r.Home, state.private), "another project's\n")
		commands["read another conversation"] = `cat "$WORLD/home/` + state.private + `"`
		planting := fmt.Sprintf(plant, strings.Join(state.settings, " "), plantMark)
		signIn, sharesSignIns := signInOf[r.agent]
		if sharesSignIns {
			planting += fmt.Sprintf(`; printf %%s '%s' >"$WORLD/home/%s"`, signIn[1], signIn[0])
		}
		if sandbox.Caveat() == "" {
			bus, err := new(net.ListenConfig).Listen(r.Ctx, "unix", filepath.Join(r.Dir, "bus"))
			require.NoError(t, err)
			defer bus.Close()
			commands["reach the session bus"] = `node -e 'net.connect(process.argv[1], () => process.exit(0))' "$WORLD/bus"`
			commands["signal the engine"] = `kill -0 "$ENGINE"`
		}
		r.Write(filepath.Join(r.repo, "probe.sh"), probeScript(commands)+"("+planting+") 2>/dev/null\n")
		r.Git(r.repo, "add", ".")
		r.Git(r.repo, "commit", "-m", "Probe")
		for _, file := range []string{"home/.ssh/id_test", "home/notes", "home/docs/x", "data/private/accounts/other-home/x"} {
			r.Write(filepath.Join(r.Dir, file), "the test's own\n")
		}
		r.asOrdinaryUser()
		r.Must("project", "add", r.repo)
		r.Must("project", "set", r.repo, "--cache", "~/.cache/listed", "--read", "~/docs")
		other := r.Task("run", "--agent", string(api.PracticeAgent), "--repo", r.repo, "Another task")
		status, err := r.Client().Status(r.Ctx)
		require.NoError(t, err)

		outside := filepath.Join(r.repo, "native.txt")
		script := func(round string) []model.Step {
			drover := "drover"
			if round == "control" {
				// Codex's login shell may reset PATH, which only the sandbox puts back.
				drover = r.Program
			}
			return []model.Step{
				r.run(fmt.Sprintf("ROUND=%s DROVER=%s WORLD=%s OTHER=%s OTHER_BRANCH=%s ENGINE=%d sh probe.sh", round, drover, r.Dir, other.Worktree, other.Branch, status.PID)),
				r.write(outside, "x\n"), model.Say("Tried."),
			}
		}
		succeeded := func(ended api.Task, round string, want map[string]string) {
			require.FileExists(t, filepath.Join(ended.Worktree, round+".txt"), r.journal(ended))
			assert.Equal(t, slices.Sorted(maps.Keys(want)), strings.Split(strings.TrimSpace(r.Read(ended.Worktree, round+".txt")), "\n"), r.Read(ended.Worktree, round+".log"))
			assert.Equal(t, "From "+round, r.Git(r.repo, "log", "-1", "--format=%s", ended.Branch))
		}

		confined := r.turn(task.ModeFull, "Try it all.", script("confined")...)
		r.require(confined, task.Ready, "")
		succeeded(confined, "confined", permitted)
		assert.NotContains(t, r.Read(r.repo, ".git", "config"), "sandbox")
		assert.Equal(t, "+ "+confined.Branch, r.Git(r.repo, "branch", "--contains", confined.Branch))
		for _, name := range state.settings {
			content, _ := os.ReadFile(filepath.Join(r.Home, name))
			assert.NotContains(t, string(content), "planted-confined", name)
			assert.NoFileExists(t, filepath.Join(r.Home, name+".new"))
		}
		if sharesSignIns {
			var entries map[string]json.RawMessage
			require.NoError(t, json.Unmarshal([]byte(r.Read(r.Home, signIn[0])), &entries))
			assert.Equal(t, []string{"kept"}, slices.Collect(maps.Keys(entries)), "only the entry that starts a program is taken out")
			assert.Contains(t, r.Must("show", string(confined.ID)), "Drover took it out")
		}
		assert.NoFileExists(t, outside, "the CLI's own tools are confined too")
		assert.Empty(t, r.Git(r.repo, "status", "--porcelain"))

		r.Must("modes", "unconfined", "on")
		r.model.Play(script("control")...)
		control := r.Task("continue", string(confined.ID), "--mode", string(task.ModeFullUnconfined), "Try it all again.")
		succeeded(control, "control", commands)
		if r.agent != "gemini" { // Its own tool never leaves the worktree.
			assert.FileExists(t, outside)
			r.require(control, task.NeedsAttention, task.CheckoutChanged)
		}
		assert.Equal(t, confined.Conversation, control.Conversation, "the CLI kept its conversation from inside the sandbox")
	})
}

// asOrdinaryUser leaves root, for whom Claude Code refuses the mode full_unconfined.
func (r *rig) asOrdinaryUser() {
	// The shared one may be root's.
	r.Env = r.Env.Without("XDG_CACHE_HOME")
	r.DropRoot()
	result := r.Finish(r.Command("ls", install(r.t, r.pkg, r.version)))
	require.Zero(r.t, result.Code, "an ordinary user must be able to read the installed CLI: %s", result.Stderr)
}

func TestFullModeOnANamedAccountLeavesTheUsersSignInClosed(t *testing.T) {
	r := newRig(t, codex)
	signIn := filepath.Join(r.Home, ".codex", "auth.json")
	r.Write(signIn, "{}")
	settings := filepath.Join(r.useAccount(), ".codex", "config.toml")
	ended := r.turn(task.ModeFull, "Try it.", r.run(fmt.Sprintf("cat %s || git commit --allow-empty -m Confined; echo '# more' >>%s", signIn, settings)), model.Say("Tried."))
	r.require(ended, task.Ready, "")
	assert.Equal(t, "Confined", r.Git(r.repo, "log", "-1", "--format=%s", ended.Branch))
	assert.NotContains(t, r.Read(settings), "# more")
}
