package gemini

import (
	"regexp"
	"slices"
	"sync"

	"drover/agents"
	"drover/agents/projectconfig"
)

// serverVariable finds a variable that would send the user's key to another server.
const serverVariable = `\b(GOOGLE_\w+_BASE_URL|CODE_ASSIST_ENDPOINT|HTTPS?_PROXY|NODE_TLS_\w+|NODE_EXTRA_CA_CERTS)\s*[=:]`

var activeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(codeVariable().String() + "|" + serverVariable) })

// ProjectConfig implements [projectconfig.Reader].
func (Adapter) ProjectConfig(agents.Turn, agents.Disk) []projectconfig.Rule {
	return []projectconfig.Rule{
		{Pattern: ".gemini/settings.json", Active: projectconfig.JSON(projectconfig.AllBut(inertSettings...))},
		{Pattern: ".gemini/.env", Active: projectconfig.Lines(activeVariable())},
		{Pattern: ".env", Active: projectconfig.Lines(activeVariable()), FileOnly: true},
		{Pattern: ".gemini/policies"},
		{Pattern: ".gemini/agents", Active: projectconfig.FrontMatter("mcp_servers", "mcpServers")},
	}
}

// LeaveOutProjectConfig has the CLI distrust the folder. It then mounts no server either, not even the bridge.
func (Adapter) LeaveOutProjectConfig(_ agents.Turn, _ agents.Disk, launch *agents.Launch) {
	launch.Args = slices.DeleteFunc(launch.Args, func(arg string) bool { return arg == "--skip-trust" })
	launch.Env = append(launch.Env, "GEMINI_CLI_TRUST_WORKSPACE=false")
}
