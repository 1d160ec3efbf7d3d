package acp

import (
	"drover/agents"
	"drover/agents/claude"
	"drover/agents/proc"
	"drover/agents/renewal"
)

// SignIn knows nothing of the agent's own sign-in. But many such agents run
// Claude Code behind the protocol, and must not be ended while that renews its token.
func (Custom) SignIn(_ string, env proc.Env, _ agents.Disk) agents.SignIn {
	return agents.SignIn{Renewal: renewal.Signs{Lock: claude.RenewalLock(env)}}
}
