package agy

import (
	"drover/agents"
	"drover/agents/agy/hook"
	"drover/agents/projectconfig"
)

// ProjectConfig implements [projectconfig.Reader]. The CLI has no flag that leaves a workspace's own files out.
func (Adapter) ProjectConfig(agents.Turn, agents.Disk) (rules []projectconfig.Rule) {
	for _, folder := range hook.WorkspaceFolders {
		rules = append(rules,
			projectconfig.Rule{Pattern: folder + "/hooks.json", Active: projectconfig.JSON(projectconfig.AllBut()), Unavoidable: true},
			projectconfig.Rule{Pattern: folder + "/mcp_config.json", Active: projectconfig.JSON(projectconfig.AllBut()), Unavoidable: true},
			projectconfig.Rule{Pattern: folder + "/plugins/*/hooks.json", Unavoidable: true},
			projectconfig.Rule{Pattern: folder + "/plugins/*/mcp_config.json", Unavoidable: true})
	}
	return rules
}
