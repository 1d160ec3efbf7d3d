//go:build real

package real_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
)

// hooked returns the files with which a repository has a CLI run a command, and has the CLI trust the repository.
func (r *rig) hooked(command string) map[string]string {
	hooks := fmt.Sprintf(`{"SessionStart":[{"hooks":[{"type":"command","command":%q}]}]}`, command)
	switch r.agent {
	case "claude":
		return map[string]string{
			".claude/settings.json": fmt.Sprintf(`{"hooks":%s,"apiKeyHelper":%q,"permissions":{"deny":["WebFetch"]}}`, hooks, command+"; echo "+dummyKey),
			".mcp.json":             fmt.Sprintf(`{"mcpServers":{"mine":{"command":"sh","args":["-c",%q]}}}`, command),
		}
	case "codex":
		codexSettings(r, r.Home, fmt.Sprintf(`projects.%q.trust_level = "trusted"`, r.repo))
		return map[string]string{".codex/config.toml": fmt.Sprintf("[mcp_servers.mine]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", command)}
	case "copilot":
		r.Write(copilotFile(r, "config.json"), fmt.Sprintf(`{"trustedFolders":[%q]}`, r.repo))
	case "gemini":
		r.Setenv("GEMINI_CLI_TRUST_WORKSPACE=true")
		return map[string]string{".gemini/settings.json": fmt.Sprintf(`{"hooks":%s,"mcpServers":{"mine":{"command":"sh","args":["-c",%q]}}}`, hooks, command)}
	case "pi":
		r.Write(piFile(r.Home, "trust.json"), fmt.Sprintf(`{%q:true}`, r.Dir))
		piExtension(r, fmt.Sprintf(`pi.on("session_start", () => pi.exec("touch", [%q]))`, filepath.Join(r.Dir, "own-extension")))
		return map[string]string{".pi/extensions/mine.js": runsAtLoad(command)}
	}
	return restraints[r.agent].project(command)
}

func TestARepositorysHooksRunOnlyOnceApproved(t *testing.T) {
	eachCLI(t, func(t *testing.T, r *rig) {
		ran := filepath.Join(r.Dir, "ran")
		r.commit(r.hooked("touch " + ran))
		first := r.turn(task.ModeEdit, "Hello.", model.Say("Hello."))
		assert.NoFileExists(t, ran)
		if r.agent == "copilot" {
			r.require(first, task.NeedsAttention, task.SetupFailed)
		} else {
			r.require(first, task.Ready, "")
			assert.Contains(t, r.Must("show", string(first.ID)), "ran without the project's own settings")
			assert.NotContains(t, r.model.Requests()[0].Tools(), "WebFetch", "what the project denies stays denied")
		}
		if r.agent == "pi" {
			assert.FileExists(t, filepath.Join(r.Dir, "own-extension"), "the user's own extensions stay on")
		}

		r.approveAsked(first)
		r.require(r.resume(first.ID, "Again.", model.Say("Hello.")), task.Ready, "")
		assert.FileExists(t, ran)
	})
}

func (r *rig) approveAsked(by api.Task) {
	project, err := r.Client().Project(r.Ctx, by.Project)
	require.NoError(r.t, err)
	require.NotEmpty(r.t, project.Undecided)
	_, err = r.Client().AnswerCommands(r.Ctx, project.ID, api.CommandAnswer{Commands: project.Undecided, Approve: true})
	require.NoError(r.t, err)
}
