package copilot

import (
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/projectconfig"
)

// promptModeTrust starts the names of the variables that load a project's programs without its being trusted.
const promptModeTrust = "GITHUB_COPILOT_PROMPT_MODE_"

// ProjectConfig implements [projectconfig.Reader]. Copilot loads nothing from a
// project that it does not trust, and cannot be told to leave out one that it does.
func (Adapter) ProjectConfig(turn agents.Turn, disk agents.Disk) []projectconfig.Rule {
	trusted, err := trusts(turn, disk)
	byVariable := slices.ContainsFunc(turn.Env, func(pair string) bool { return strings.HasPrefix(pair, promptModeTrust) })
	if err == nil && !trusted && !byVariable {
		return nil
	}
	rules := []projectconfig.Rule{
		{Pattern: ".github/extensions"},
		{Pattern: ".github/agents", Active: projectconfig.FrontMatter("mcp-servers", "hooks")},
	}
	for _, pattern := range runnable {
		rules = append(rules, projectconfig.Rule{Pattern: pattern})
	}
	for _, file := range projectSettings {
		rules = append(rules, projectconfig.Rule{Pattern: file, Active: projectconfig.JSON(projectconfig.Only("hooks", "enabledPlugins", "extraKnownMarketplaces", "statusLine"))})
	}
	for i := range rules {
		rules[i].Unavoidable = true
	}
	return rules
}
