//go:build real

package real_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
)

// askToRun is a command that the CLI asks leave for, with a reason and a folder where its tool takes them.
func (r *rig) askToRun(command, folder string) (step model.Step, want task.Request) {
	const why = "It is needed."
	want = task.Request{Operation: task.OpRun, Target: command, Shell: task.ShellPOSIX, Reason: why, Folder: filepath.Base(folder)}
	switch r.agent {
	case "codex":
		want.LeavesSandbox = true
		return codexScript(`exec_command({cmd:%q,workdir:%q,sandbox_permissions:"require_escalated",justification:%q})`, command, folder, why), want
	case "gemini":
		return model.Use("run_shell_command", "command", command, "dir_path", folder, "description", why), want
	case "opencode":
		want.Reason = ""
		return model.Use("bash", "command", command, "workdir", folder), want
	case "claude":
		want.Folder = ""
		return model.Use("Bash", "command", command, "description", why), want
	}
	want.Folder = ""
	want.Reason = ""
	return r.run(command), want
}

func TestPromptsAreAllowedAndDenied(t *testing.T) {
	eachAble(t, func(i agents.Info) bool { return i.Asks }, func(t *testing.T, r *rig, _ agents.Info) {
		const check, chained, reason = "sh check.sh", "mkdir -p three; rm -f ../a.txt a.txt", "Leave the old file to me."
		// It makes the CLI ask, where that takes a setting.
		r.forbidden(r)
		r.Env = r.Env.Without(task.SandboxVariable)
		confines := sandbox.Dependable() == nil
		outside := filepath.Join(r.Home, "escaped")
		script := "touch " + outside + "; echo $((6 * 7)) $0\n"
		r.commit(map[string]string{"sub/b.txt": "b\n", "check.sh": script, "setup.sh": "test ! -d one -a ! -d sub/one || . ./check.sh\n"})
		// The set-up tries to leave only once the agent has worked, since its first run has the user's rights.
		r.Must("project", "add", r.repo)
		r.Must("project", "set", r.repo, "--setup", "sh setup.sh")
		r.waitForLeave(600)
		var wanted []task.Request
		started := r.start(task.ModeDefault, "Try it.", func(started api.Task) (steps []model.Step) {
			for _, command := range []string{"mkdir -p one", "mkdir -p two 2>&1", chained} {
				step, want := r.askToRun(command, filepath.Join(started.Worktree, "sub"))
				steps = append(steps, step)
				wanted = append(wanted, want)
			}
			if r.agent != "codex" {
				// Codex asks only to leave its sandbox, which no check may do unasked.
				steps = append(steps, r.run("cd "+started.Worktree+" && "+check+" 2>&1 && mkdir -p four"))
			}
			if confines {
				steps = append(steps, model.UseMCP(agents.BridgeServer, "run_check"), model.UseMCP(agents.BridgeServer, "run_check", "check", "setup"))
			}
			return append(steps, model.Say("Done."), model.Say("Done."))
		}, "--check", check)
		folder := filepath.Join(started.Worktree, wanted[0].Folder)
		awaitRequest := func(after int, want task.Request) task.Petition {
			asked := r.awaitAsking(started.ID, after).Requests[0]
			want.Permission = asked.Permission
			want.TakesReason = asked.TakesReason
			require.Equal(t, want, asked.Request)
			return asked
		}

		first := awaitRequest(0, wanted[0])
		assert.Equal(t, []string{"mkdir"}, first.Prefixes)
		assert.NoDirExists(t, filepath.Join(folder, "one"), "it runs only once it is allowed")
		r.Must("allow", string(started.ID), "--prefix", "mkdir -p")
		awaitRequest(first.Number, wanted[2])
		r.Must("deny", string(started.ID), "--reason", reason)

		done := r.Wait(started.ID)
		r.require(done, task.Ready, "")
		assert.Equal(t, "Done.", done.Result)
		assert.DirExists(t, filepath.Join(folder, "one"))
		assert.DirExists(t, filepath.Join(folder, "two"))
		assert.NoDirExists(t, filepath.Join(folder, "three"))
		told := slices.IndexFunc(r.model.Requests(), func(request model.Request) bool { return request.Mentions(reason) })
		if r.agent == "gemini" {
			assert.Equal(t, 2, done.Attempts, "the reason follows the turn")
			assert.Positive(t, told)
		} else {
			assert.Equal(t, 3, told, "the reason comes with the denial")
		}
		events := r.Events(done.ID)
		assert.True(t, slices.ContainsFunc(events, func(e task.Event) bool { return e.Tool != nil && e.Tool.Status == task.ToolDenied }))
		if !confines {
			return
		}
		heard := func(text string) bool {
			return slices.ContainsFunc(r.model.Requests(), func(request model.Request) bool { return request.Mentions(text) })
		}
		redirected := slices.ContainsFunc(events, func(e task.Event) bool { return e.Decision != nil && e.Decision.Redirected() })
		assert.Equal(t, r.agent != "codex", redirected)
		assert.NoFileExists(t, outside, "neither the check nor the set-up had the user's rights")
		assert.NoDirExists(t, filepath.Join(started.Worktree, "four"), "no part of a redirected line runs")
		assert.True(t, heard("its set-up with run_check"))
		assert.Equal(t, r.agent != "codex" && r.agent != "gemini", heard("Run any other part of the line by itself"))
		assert.True(t, heard("42 check.sh"))
		assert.True(t, heard("42 setup.sh"))
	})
}
