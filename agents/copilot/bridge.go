package copilot

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"drover/agents"
)

const mcpFile = "mcp.json"

// mount adds the bridge, and the hook that decides what may call it. The turn's folder is the hook's plugin.
func mount(turn agents.Turn, launch *agents.Launch) {
	tools, _ := json.Marshal(turn.Bridge.Tools)
	launch.Files = []agents.File{{Name: mcpFile, Content: fmt.Appendf(nil,
		`{"mcpServers":{%q:{"type":"http","url":%q,"tools":%s,"timeout":%d,"headers":{"Authorization":"Bearer ${%s}"}}}}`,
		agents.BridgeServer, turn.Bridge.MCP(), tools, agents.BridgePatience.Milliseconds(), agents.BridgeTokenVariable)}}
	launch.Args = append(launch.Args, "--additional-mcp-config=@"+filepath.Join(turn.Folder, mcpFile))
	if turn.Mode.SkipsPrompts() {
		return
	}
	command := fmt.Sprintf("drover %s %s %s", HookCommand, turn.Mode, turn.ID)
	launch.Files = append(launch.Files,
		agents.File{Name: "plugin.json", Content: []byte(`{"name":"drover","version":"1.0.0","hooks":"hooks.json"}`)},
		agents.File{Name: "hooks.json", Content: fmt.Appendf(nil,
			`{"version":1,"hooks":{"permissionRequest":[{"type":"command","bash":%q,"powershell":%[1]q,"timeoutSec":%.0f}]}}`, command, agents.BridgePatience.Seconds())})
	launch.Args = append(launch.Args, "--plugin-dir="+turn.Folder)
	for _, file := range launch.Files {
		// Leave to edit covers the temporary folder, where these may be.
		launch.Args = append(launch.Args, "--deny-tool=write("+filepath.Base(turn.Folder)+"/"+file.Name+")")
	}
}

// serverStatus keeps the bridge's last settled status. Copilot tries again after a failure.
func (d *decoder) serverStatus(event envelope, out *agents.Output) {
	var server struct{ ServerName, Status string }
	if d.turn.Bridge != nil && event.Agent == "" && out.Parse(event.Data, &server) && server.ServerName == agents.BridgeServer && server.Status != "pending" {
		d.connected = d.connected || server.Status == "connected"
		d.bridgeStatus = server.Status
	}
}

func (d *decoder) checkBridge(out *agents.Output) {
	if !d.connected && d.bridgeStatus != "" {
		out.BridgeMissing("Copilot reports their server as " + d.bridgeStatus)
	}
}
