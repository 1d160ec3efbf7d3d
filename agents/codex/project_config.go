package codex

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"drover/agents"
	"drover/agents/projectconfig"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

var inertSettings = []string{
	"model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity", "review_model", "personality",
	"developer_instructions", "project_doc_max_bytes", "project_doc_fallback_filenames",
}

// userSettings is what the user's config.toml says about projects.
type userSettings struct {
	Approvals any `toml:"approval_policy"`
	Projects  map[string]struct {
		Trust string `toml:"trust_level"`
	}
}

func readUserSettings(turn agents.Turn, disk agents.Disk) (settings userSettings, err error) {
	home := cmp.Or(turn.Env.Get("CODEX_HOME"), filepath.Join(turn.Env.Home(), ".codex"))
	content, err := agents.ReadSettings(disk(home), "config.toml")
	if err != nil {
		return settings, err
	}
	err = toml.Unmarshal([]byte(task.CleanText(string(content))), &settings)
	return settings, err
}

// mayTrust errs towards yes. Codex files its trust in a worktree under the user's checkout.
func mayTrust(turn agents.Turn, disk agents.Disk) bool {
	settings, err := readUserSettings(turn, disk)
	top := cmp.Or(turn.Top, turn.Worktree)
	checkout := disk.CheckoutOf(top)
	for folder, project := range settings.Projects {
		related := sandbox.Holds(folder, turn.Worktree) || sandbox.Holds(folder, checkout)
		if related && project.Trust == "trusted" {
			return true
		}
	}
	return err != nil
}

// ProjectConfig implements [projectconfig.Reader]. Codex loads nothing from a project that it does not trust.
func (Adapter) ProjectConfig(turn agents.Turn, disk agents.Disk) []projectconfig.Rule {
	if !mayTrust(turn, disk) {
		return nil
	}
	settings := projectconfig.TOML(projectconfig.AllBut(inertSettings...))
	return []projectconfig.Rule{
		{Pattern: ".codex/config.toml", Active: settings},
		{Pattern: ".codex/agents", Active: projectconfig.TOML(projectconfig.AllBut(append([]string{"name", "description"}, inertSettings...)...))},
		{Pattern: ".codex/hooks.json"},
		{Pattern: ".codex/rules"},
	}
}

// LeaveOutProjectConfig withdraws Codex's trust for this run.
func (Adapter) LeaveOutProjectConfig(turn agents.Turn, disk agents.Disk, launch *agents.Launch) {
	launch.Args = append(launch.Args, distrustFlags(turn)...)
	if settings, _ := readUserSettings(turn, disk); settings.Approvals == nil {
		// In a project that it distrusts, Codex would ask before each command.
		launch.Args = append(launch.Args, "-c", "approval_policy=on-request")
	}
}

// distrustFlags is [distrust] for the command line, which takes TOML.
func distrustFlags(turn agents.Turn) []string {
	var projects []string
	for _, folder := range turn.Folders() {
		quoted, _ := json.Marshal(folder)
		projects = append(projects, string(quoted)+`={trust_level="untrusted"}`)
	}
	return []string{"-c", "projects={" + strings.Join(projects, ",") + "}"}
}
