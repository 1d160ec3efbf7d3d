package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
)

// servers mounts the bridge for this session alone, with its token on stdin.
func (d *decoder) servers(can sdk.AgentCapabilities, out *agents.Output) []sdk.McpServer {
	bridge := d.turn.Bridge
	d.mounted = bridge != nil && can.McpCapabilities.Http
	if d.mounted {
		return []sdk.McpServer{{Http: &sdk.McpServerHttpInline{
			Name: agents.BridgeServer, Url: bridge.MCP(), Headers: []sdk.HttpHeader{{Name: "Authorization", Value: "Bearer " + bridge.Token}},
		}}}
	}
	if bridge != nil {
		out.BridgeMissing("it takes no MCP server over HTTP; it can still run `drover bridge`")
	}
	return []sdk.McpServer{}
}
