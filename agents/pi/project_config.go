package pi

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"drover/agents"
	"drover/agents/projectconfig"
)

var inertSettings = []string{"$schema", "defaultProvider", "defaultModel", "defaultThinkingLevel", "enabledModels", "theme", "compaction", "retry", "hideThinkingBlock", "quietStartup"}

// knowsTrust reports whether this release can be told not to trust a project.
func knowsTrust(turn agents.Turn) bool { return semver.Compare("v"+turn.Version, "v0.79.0") >= 0 }

func ownFolder(turn agents.Turn) string {
	return cmp.Or(turn.Env.Get("PI_CODING_AGENT_DIR"), filepath.Join(turn.Env.Home(), ".pi", "agent"))
}

// ProjectConfig implements [projectconfig.Reader]. An older release always reads the project's settings. It can
// only switch off all extensions, after which Drover can name the user's own again, unless settings choose those.
func (Adapter) ProjectConfig(turn agents.Turn, disk agents.Disk) []projectconfig.Rule {
	old := !knowsTrust(turn)
	var user struct{ Packages, Extensions []any }
	unreadable := agents.DecodeSettings(disk(ownFolder(turn)), "settings.json", &user) != nil
	chosenBySettings := unreadable || len(user.Packages)+len(user.Extensions) > 0
	return []projectconfig.Rule{
		{Pattern: ".pi/settings.json", Active: projectconfig.JSON(projectconfig.AllBut(inertSettings...)), Unavoidable: old},
		{Pattern: ".pi/extensions", Unavoidable: old && chosenBySettings},
		{Pattern: ".pi/mcp.json"},
	}
}

// LeaveOutProjectConfig keeps the user's own extensions, which are Pi's only permission settings.
func (Adapter) LeaveOutProjectConfig(turn agents.Turn, disk agents.Disk, launch *agents.Launch) {
	if knowsTrust(turn) {
		launch.Args = append(launch.Args, "--no-approve")
		return
	}
	launch.Args = append(launch.Args, "--no-extensions")
	entries, _ := fs.ReadDir(disk(ownFolder(turn)), "extensions")
	for _, entry := range entries {
		name := entry.Name()
		isScript := slices.Contains([]string{".js", ".ts"}, filepath.Ext(name))
		if !strings.HasPrefix(name, ".") && (isScript || isExtensionFolder(disk(ownFolder(turn)), "extensions/"+name)) {
			launch.Args = append(launch.Args, "--extension", filepath.Join(ownFolder(turn), "extensions", name))
		}
	}
}

func isExtensionFolder(own fs.FS, folder string) bool {
	return slices.ContainsFunc([]string{"index.js", "index.ts", "package.json"}, func(file string) bool {
		_, err := fs.Stat(own, folder+"/"+file)
		return err == nil
	})
}
