//go:build real

package real_test

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/conformance"
	"drover/tests/harness"
)

var recording = flag.Bool("record", false, "save what the CLIs print as cases of the conformance suite")

// record saves a task's last attempt, whose verdict the test has just required.
func (r *rig) record(name string, t api.Task) {
	if !*recording {
		return
	}
	meta := conformance.Meta{Version: r.version, Expect: t.State, Reason: t.Reason}
	detail, err := r.Client().Task(r.Ctx, t.ID)
	require.NoError(r.t, err)
	meta.Outage = detail.History[t.Attempts-1].Verdict.Outage
	if t.Attempts > 1 {
		meta.Resumed = t.Conversation
	}
	for _, line := range r.rawLines(t) {
		switch line.Stream {
		case task.Stderr:
			meta.Stderr += line.Text + "\n"
		case task.StreamSide:
			meta.Side = append(meta.Side, line.Text)
		case task.StreamExit:
			var exit agents.Exit
			require.NoError(r.t, json.Unmarshal([]byte(line.Text), &exit))
			meta.ExitCode = exit.Code
		}
	}
	var stdout strings.Builder
	require.NoError(r.t, r.Client().Stdout(r.Ctx, &stdout, t.ID, t.Attempts, false))
	r.save(name, stdout.String(), meta)
}

// save writes one case, without the paths of this machine.
func (r *rig) save(name, stdout string, meta conformance.Meta) {
	if !*recording {
		return
	}
	described, err := json.MarshalIndent(meta, "", "  ")
	require.NoError(r.t, err)

	root := harness.Root(r.t)
	neutral := strings.NewReplacer(r.Dir, "/test", strings.ReplaceAll(r.Dir, "/", "-"), "-test", root, "/drover")
	if r.label != "" {
		name = r.label + "-" + name
	}
	file := filepath.Join(root, "tests", "conformance", "testdata", string(r.agent), name)
	r.Write(file+".jsonl", neutral.Replace(stdout))
	r.Write(file+".meta.json", neutral.Replace(string(described))+"\n")
}
