package claude

import (
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/projectconfig"
)

var projectSettings = []string{".claude/settings.json", ".claude/settings.local.json"}

var inertSettings = []string{
	"$schema", "model", "effortLevel", "alwaysThinkingEnabled", "outputStyle", "language", "attribution", "includeCoAuthoredBy",
	"respectGitignore", "companyAnnouncements", "spinnerTipsEnabled", "spinnerVerbs", "disabledMcpjsonServers",
}

// runsPrograms counts a rule that allows something, since that lets the model run a command unasked.
func runsPrograms(name, value string) bool {
	if name == "permissions" {
		return strings.Contains(value, `"allow":["`) || strings.Contains(value, `"additionalDirectories":["`)
	}
	return !slices.Contains(inertSettings, name)
}

// ProjectConfig implements [projectconfig.Reader].
func (Adapter) ProjectConfig(agents.Turn, agents.Disk) []projectconfig.Rule {
	markdown := projectconfig.FrontMatter("hooks", "mcpServers", "allowed-tools", "permissionMode")
	rules := []projectconfig.Rule{
		{Pattern: ".mcp.json", Active: projectconfig.JSON(projectconfig.AllBut("$schema"))},
		{Pattern: ".claude/agents", Active: markdown},
		{Pattern: ".claude/commands", Active: markdown},
		{Pattern: ".claude/skills/*/SKILL.md", Active: markdown},
		// A skill's folder can be a plugin.
		{Pattern: ".claude/skills/*/.claude-plugin"},
		{Pattern: ".claude/skills/*/hooks/hooks.json"},
		{Pattern: ".claude/skills/*/.*.json"},
	}
	for _, file := range projectSettings {
		rules = append(rules, projectconfig.Rule{Pattern: file, Active: projectconfig.JSON(runsPrograms)})
	}
	return rules
}

// LeaveOutProjectConfig loads only the user's settings. What the project forbids stays forbidden.
func (Adapter) LeaveOutProjectConfig(turn agents.Turn, disk agents.Disk, launch *agents.Launch) {
	launch.Args = append(launch.Args, "--setting-sources=user", readInstructions)
	for _, folder := range turn.Folders() {
		for _, file := range projectSettings {
			var settings struct{ Permissions struct{ Deny []string } }
			// The CLI too ignores a file that it cannot read.
			_ = agents.DecodeSettings(disk(folder), file, &settings)
			for _, rule := range settings.Permissions.Deny {
				launch.Args = append(launch.Args, "--disallowedTools="+rule)
			}
		}
	}
}

const readInstructions = "--append-system-prompt=Read CLAUDE.md first if the project has one that you were not shown."
