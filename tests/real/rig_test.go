//go:build real

package real_test

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/registry"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
	"drover/tests/model"
)

// dummyKey is the key of a CLI's own sign-in.
const dummyKey = "dummy-key"

// profile is all that the shared cases need to know of one release of a CLI.
type profile struct {
	agent        task.AgentID
	pkg, version string
	// label tells two profiles of one agent apart.
	label string
	// connect points the CLI at the model server, with dummyKey, before the engine starts.
	connect func(r *rig)
	// flags go on every `drover run`.
	flags []string

	// write and run are the CLI's tool calls. The path is absolute.
	write func(path, content string) model.Step
	run   func(command string) model.Step
	// allowCommands lets the CLI run any command in the mode edit, as a user would in its settings.
	allowCommands func(r *rig)
	// forbidden is a step that the CLI refuses in the mode default, after any
	// set-up. It is nil for a CLI that refuses nothing.
	forbidden func(r *rig) model.Step
	// account points a named account at the model server, given its private home
	// and after connect. It is nil if connect is enough.
	account func(r *rig, home string)
	// provider is the --provider of that account, if not the usual one, and
	// accountFlags replace flags when it is used.
	provider     string
	accountFlags []string
	// slowStart marks a CLI that takes seconds to answer a probe.
	slowStart bool
	// interpreter, if given, runs such a CLI in place of the one that its first line names.
	interpreter string
	// superseded marks a release of which a newer one is certified too.
	superseded bool
	// noUsage marks a CLI that reports no tokens.
	noUsage bool
}

// profiles holds every certified release. Each agent's file adds its own.
var profiles []profile

func (p profile) name() string { return cmp.Or(p.label, string(p.agent)) }

// rig is one real CLI on one user's machine, with a repository and a model.
type rig struct {
	*harness.World
	profile
	t     *testing.T
	model *model.Server
	repo  string
}

// newRig runs its test in parallel with others. The engine starts with the first command.
func newRig(t *testing.T, p profile) *rig {
	t.Helper()
	t.Parallel()
	bin := install(t, p.pkg, p.version)
	r := &rig{profile: p, t: t, model: model.Start(t), World: harness.New(t)}
	r.Setenv("PATH=" + bin + string(os.PathListSeparator) + r.Env.Get("PATH"))
	r.repo = r.Repo("project")
	p.connect(r)
	r.startQuickly()
	return r
}

// start starts a task. The model answers with the script for that task, which
// can therefore name its worktree.
func (r *rig) start(mode task.Mode, prompt string, script func(api.Task) []model.Step, flags ...string) api.Task {
	r.t.Helper()
	var t api.Task
	r.model.PlayAfter(func() []model.Step {
		t = r.Start(r.agent, r.repo, prompt, slices.Concat([]string{"--mode", string(mode)}, r.flags, flags)...)
		return script(t)
	})
	return t
}

// turn runs a task to its verdict on a fixed script.
func (r *rig) turn(mode task.Mode, prompt string, steps ...model.Step) api.Task {
	r.t.Helper()
	return r.Wait(r.start(mode, prompt, func(api.Task) []model.Step { return steps }).ID)
}

// resume continues a task to its verdict.
func (r *rig) resume(id task.ID, prompt string, steps ...model.Step) api.Task {
	r.t.Helper()
	r.model.Play(steps...)
	return r.Task("continue", string(id), prompt)
}

// require stops the test, showing the raw output, unless the task ended as expected.
func (r *rig) require(t api.Task, state task.State, reason task.Reason) {
	r.t.Helper()
	if t.State != state || t.Reason != reason {
		require.FailNow(r.t, "wrong verdict", "want %s %s, got %s %s: %s\n%s", state, reason, t.State, t.Reason, t.Detail, r.journal(t))
	}
}

func (r *rig) journal(t api.Task) string {
	var text strings.Builder
	for _, line := range r.rawLines(t) {
		text.WriteString(string(line.Stream) + " " + task.Clip(line.Text, 600) + "\n")
	}
	return text.String()
}

func (r *rig) rawLines(t api.Task) []api.RawLine {
	client := r.Client()
	var lines []api.RawLine
	for page := (api.Page[api.RawLine]{More: true}); page.More; {
		var err error
		page, err = client.Raw(r.Ctx, t.ID, t.Attempts, api.Range{At: page.End})
		require.NoError(r.t, err)
		lines = append(lines, page.Entries...)
	}
	return lines
}

// refused returns the targets of a task's denials, or their permissions where they have none.
func (r *rig) refused(t api.Task) (what []string) {
	for _, event := range r.Events(t.ID) {
		if d := event.Denial; d != nil {
			what = append(what, cmp.Or(d.Target, d.Permission))
		}
	}
	return what
}

func (r *rig) retried(t api.Task) bool {
	return slices.ContainsFunc(r.Events(t.ID), func(e task.Event) bool { return e.Kind == task.EventRetry })
}

func (r *rig) program(name string) string { return filepath.Join(install(r.t, r.pkg, r.version), name) }

func (r *rig) cli(program string) agents.CLI {
	spec := proc.Spec{Path: r.quickProgram(program), Dir: r.Dir, Env: r.Env}
	adapter, err := registry.All().Find(r.agent)
	require.NoError(r.t, err)
	return agents.CLI{Ask: agents.Asker(r.Ctx, adapter, spec, nil)}
}

// spentQuota is a 429 that no short wait will cure.
var spentQuota = model.Step{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}}
