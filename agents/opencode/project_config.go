package opencode

import (
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/projectconfig"
)

var (
	projectSettings = []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
	pluginFolders   = []string{".opencode/plugin", ".opencode/plugins"}
	pluginKeys      = []string{"plugin", "plugins"}
	inertSettings   = []string{"$schema", "model", "small_model", "instructions", "theme", "keybinds", "autoupdate", "watcher", "compaction", "username"}
)

const noProjectConfig = "OPENCODE_DISABLE_PROJECT_CONFIG=1"

// runsPrograms counts a rule that allows something, since a project's rules outrank the user's.
func runsPrograms(name, value string) bool {
	if name == "permission" {
		return strings.Contains(value, `"allow"`)
	}
	return !slices.Contains(inertSettings, name) && !slices.Contains(pluginKeys, name)
}

// ProjectConfig implements [projectconfig.Reader]. OpenCode imports a project's plugins even with its settings off.
func (Adapter) ProjectConfig(agents.Turn, agents.Disk) []projectconfig.Rule {
	rules := []projectconfig.Rule{{Pattern: ".opencode/tool"}, {Pattern: ".opencode/tools"}}
	for _, folder := range []string{"agent", "agents", "mode", "modes"} {
		rules = append(rules, projectconfig.Rule{Pattern: ".opencode/" + folder, Active: projectconfig.FrontMatter("permission", "tools")})
	}
	for _, folder := range pluginFolders {
		rules = append(rules, projectconfig.Rule{Pattern: folder, Unavoidable: true})
	}
	plugins := projectconfig.JSON(projectconfig.Only(pluginKeys...))
	for _, file := range projectSettings {
		rules = append(rules,
			projectconfig.Rule{Pattern: file, Active: projectconfig.JSON(runsPrograms)},
			projectconfig.Rule{Pattern: file, Active: plugins, Unavoidable: true})
	}
	// Its own screen has plugins too.
	for _, pattern := range []string{"tui.json*", ".opencode/tui.json*"} {
		rules = append(rules, projectconfig.Rule{Pattern: pattern, Active: plugins})
	}
	return rules
}

// LeaveOutProjectConfig switches the project's settings off.
func (Adapter) LeaveOutProjectConfig(_ agents.Turn, _ agents.Disk, launch *agents.Launch) {
	launch.Env = append(launch.Env, noProjectConfig)
}
